let aheadMs = 0;

/** Belfry's time, since the viewer's may be wrong. */
export const nowMs = (): number => Date.now() + aheadMs;

export function setClock(now: string): void {
  aheadMs = Date.parse(now) - Date.now();
}

export const viewerZone = (): string => Intl.DateTimeFormat().resolvedOptions().timeZone;
