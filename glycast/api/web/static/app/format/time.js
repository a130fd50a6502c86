// Times on a patient's clock, wherever the viewer is.

import { DAY, HOUR, MINUTE } from "../clock.js";

const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
const DATE = { day: "numeric", month: "short" };

export class Zone {
  constructor(timeZone) {
    const formatter = (options, locale) => {
      const format = new Intl.DateTimeFormat(locale, { ...options, timeZone });
      return (time) => format.format(new Date(time));
    };
    // Swedish writes dates as ISO 8601 does.
    const sortable = formatter(
      { ...CLOCK, year: "numeric", month: "2-digit", day: "2-digit" },
      "sv",
    );
    this.name = timeZone;
    /** As `2026-03-01T08:30`, the value of a datetime-local input. */
    this.wall = (time) => sortable(time).replace(" ", "T");
    this.clock = formatter(CLOCK);
    this.date = formatter(DATE);
    this.day = formatter({ weekday: "short", ...DATE });
    this.fullDate = formatter({ ...DATE, year: "numeric" });
    this.dateTime = formatter({ weekday: "short", ...DATE, ...CLOCK });
    this.fullTime = formatter({ ...DATE, year: "numeric", ...CLOCK });
  }

  isoDate(time) {
    return this.wall(time).slice(0, 10);
  }

  instant(wall) {
    const asUtc = Date.parse(`${wall}Z`);
    const offsetAt = (time) => Date.parse(`${this.wall(time)}Z`) - time;
    return asUtc - offsetAt(asUtc - offsetAt(asUtc));
  }

  midnight(isoDate) {
    return this.instant(`${isoDate}T00:00`);
  }
}

/** For dates that belong to no zone. */
export const calendar = new Zone("UTC");

export const addDays = (isoDate, days) => calendar.isoDate(Date.parse(isoDate) + days * DAY);

/** The days from one instant to another, with each year that is needed to tell them. */
export function dateRange(zone, first, last) {
  const [from, to] = [zone.isoDate(first), zone.isoDate(last)];
  if (from === to) return zone.fullDate(first);
  const start = from.slice(0, 4) === to.slice(0, 4) ? zone.date(first) : zone.fullDate(first);
  return `${start} – ${zone.fullDate(last)}`;
}

export const timeOfDay = (minute) => (minute === 1440 ? "24:00" : calendar.clock(minute * MINUTE));

export function duration(length) {
  if (length >= 2 * DAY) return `${Math.floor(length / DAY)} days`;
  const [hours, minutes] = [Math.floor(length / HOUR), Math.floor((length % HOUR) / MINUTE)];
  return [hours && `${hours} h`, (minutes || !hours) && `${minutes} min`].filter(Boolean).join(" ");
}

export const ago = (age) => (age < MINUTE ? "just now" : `${duration(age)} ago`);
