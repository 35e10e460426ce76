import { hasCalendarLines } from "@belfry/shared/model";
import { Refusal } from "../refusal.ts";
import { readZone } from "./zone.ts";

const KEPT = "DTSTART|RRULE|EXDATE|RDATE|EXRULE";
/** A line that begins with a space goes on from the one before, unless it is only indented. */
const FOLD = new RegExp(`\\r?\\n[ \\t](?![ \\t]*(?:(?:${KEPT}|BEGIN|END)[;:]|FREQ=))`, "gi");
const LINE = /^(\w+)((?:;[\w-]+=(?:"[^"]*"|[^;:"]*))*):(.*)$/;

/** A whole file has lines of its zones too. */
function linesOfEvent(text: string): string[] | Refusal {
  if (!/^BEGIN:/im.test(text)) return text.split("\n");
  const [before, event = "", after, ...more] = text.split(/^(?:BEGIN|END):V(?:EVENT|TODO)$/im);
  if (after === undefined) return new Refusal("has no whole event, from BEGIN:VEVENT to END:VEVENT");
  if (more.length > 0)
    return new Refusal(
      "has several events, and a schedule takes one; write a moved occurrence as an EXDATE and an RDATE",
    );
  if (/^STATUS:CANCELLED$/im.test(event)) return new Refusal("is an event that is cancelled");
  // A zone may have RDATEs of its own.
  if (/^EXDATE/im.test(`${before}${after}`) || /^RDATE/im.test(after.split(/^BEGIN:/im)[0] as string))
    return new Refusal("has an EXDATE or RDATE outside its event; put it before END:VEVENT");
  return event.split("\n").filter((line) => new RegExp(`^(${KEPT})[;:]`, "i").test(line));
}

function tidyLine(line: string): string | Refusal {
  const [, given = "", parameters = "", value = ""] = LINE.exec(/^\w+=/.test(line) ? `RRULE:${line}` : line) ?? [];
  const name = given.toUpperCase();
  if (name === "EXRULE") return new Refusal("has an EXRULE, which RFC 5545 has dropped; list its dates in EXDATE");
  if (["DTEND", "DURATION"].includes(name)) return "";
  if (!KEPT.split("|").includes(name))
    return new Refusal(`has the line ${JSON.stringify(line.slice(0, 40))}, and takes DTSTART, RRULE, EXDATE and RDATE`);
  const tzid = /;TZID="?([^;"]*)/i.exec(parameters)?.[1];
  // Some calendars put their own name and version first.
  const zone = tzid && readZone(tzid.replace(/^\/[\w.]+\.\w+\/[\w.]+\//, ""));
  if (zone instanceof Refusal) return new Refusal(`has a TZID that cannot be used: ${zone.message}`);
  return `${name}${zone ? `;TZID=${zone}` : ""}:${value.toUpperCase().replaceAll(" ", "")}`;
}

/** An `rrule` as a calendar exports it, with one line for each property, and each zone by its IANA name. */
export function tidyCalendar(given: string): string | Refusal {
  if (!hasCalendarLines(given)) return given.replace(FOLD, "").trim().replace(/\s+/g, " ");
  const isOnOneLine = !given.trim().includes("\n");
  const text = (isOnOneLine ? given.replace(new RegExp(`(\\\\r)?\\\\n| (?=(${KEPT})[;:]|FREQ=)`, "gi"), "\n") : given)
    .replace(FOLD, "")
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean)
    .join("\n");
  const lines = linesOfEvent(text);
  if (lines instanceof Refusal) return lines;
  const tidied = lines.map(tidyLine);
  return tidied.find((line) => line instanceof Refusal) ?? tidied.filter(Boolean).join("\n");
}
