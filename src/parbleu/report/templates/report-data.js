// What report/html.py put in the page.

async function unpacked(id) {
  const letters = atob(document.getElementById(id).textContent);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

export const overview = await unpacked("overview");
export const { plan } = overview;

// A set's tests, breakdown and segments. Only the latest set's are kept.
let latest = {};
export function detailsOf(set) {
  if (latest.set !== set) latest = { set, details: unpacked(`details-${overview.sets.indexOf(set)}`) };
  return latest.details;
}

export const underMetric = (items, metric) => items?.find((item) => item.metric === metric);

// A system's outputs: its training runs, or itself.
export const outputsOf = (system) => (system.runs.length ? system.runs.map(([name]) => name) : [system.name]);

// Every system in a set, best first under the first metric that has it.
export function systemsIn(set) {
  const systems = set.rankings.flatMap((ranking) => ranking.systems);
  return systems.filter((one, place) => systems.findIndex(({ name }) => name === one.name) === place);
}
