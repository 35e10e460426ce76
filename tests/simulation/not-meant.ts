export const NOT_MEANT = [];
