export const readyTopic = (namespace: string): string => `${namespace}.ready`;
export const deadTopic = (namespace: string): string => `${namespace}.dead`;
