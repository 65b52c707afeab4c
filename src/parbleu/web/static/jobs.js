// Sending files to a job. The server keeps none, so each job is sent those that it needs.
import { locale, say } from "./words.js";

const NEWLINE = 10;

/** Yields the job's events. One with `download` is the last, and has the file as `parts`. */
export async function* run(job, files, choices, signal) {
  const body = new FormData();
  body.append("choices", JSON.stringify({ ...choices, locale }));
  for (const file of files) body.append("file", file);
  try {
    const response = await fetch(`/files/${job}`, { method: "POST", body, signal });
    if (!response.ok) throw new Error(response.statusText);
    for await (const event of events(response.body.getReader())) {
      if (signal.aborted) return;
      yield event;
    }
  } catch {
    if (!signal.aborted) yield { kind: "error", text: say("page.stopped") };
  }
}

async function* events(reader) {
  const decoder = new TextDecoder();
  let line = "";
  let download;
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    let bytes = next.value;
    for (let end; !download && (end = bytes.indexOf(NEWLINE)) >= 0; bytes = bytes.subarray(end + 1)) {
      const event = JSON.parse(line + decoder.decode(bytes.subarray(0, end)) || "{}");
      line = "";
      if (event.download) download = { ...event, parts: [] };
      else yield event;
    }
    if (download) download.parts.push(bytes);
    else line += decoder.decode(bytes); // the lines are ASCII, so no character is split
  }
  if (download) yield download;
}
