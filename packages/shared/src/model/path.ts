// A task's `path`, which is appended to the URL of its group or queue.

const splitQuery = (text: string): [path: string, query: string] =>
  (/^([^?]*)\??(.*)$/s.exec(text) as string[]).slice(1) as [string, string];

/** Each proxy on the way may decode it once more. */
const MOST_DECODINGS = 4;

/** Whether any server might read it as a way up: it may decode it, trim it, or drop what follows a semicolon. */
export function leavesItsBase(text: string): boolean {
  let [path] = splitQuery(text);
  for (let times = 0; times < MOST_DECODINGS; times++)
    path = path.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  const isDots = (segment: string): boolean => /^\.\.?$/.test((segment.split(/[;?#\0]/, 1)[0] as string).trim());
  return `${text}${path}`.includes("\\") || path.split("/").some(isDots);
}

/** With one slash between the paths. The query of `base` comes first. */
export function joinPath(base: string, text: string): string {
  const { origin, pathname, search } = new URL(base);
  const [path, query] = splitQuery(text);
  const whole = path === "" ? pathname : `${pathname.replace(/\/$/, "")}/${path.replace(/^\/+/, "")}`;
  const queries = [search.slice(1), query].filter(Boolean).join("&");
  return origin + whole + (queries && `?${queries}`);
}
