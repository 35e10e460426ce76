/** One metric, added up over its labels and over these services. */
export async function sumOfMetric(services, name: string) {
  const pages = await Promise.all(services.map(({ api }) => api.send("GET", "/metrics")));
  const samples = pages.flatMap(({ text }) => [...text.matchAll(new RegExp(`^${name}(?:\\{.*\\})? (.*)$`, "gm"))]);
  return samples.reduce((sum, [, value]) => sum + Number(value), 0);
}
