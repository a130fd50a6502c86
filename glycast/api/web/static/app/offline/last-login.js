// What the pages need to take entries with no connection: whose they are, and what time it is.

import { now, setClock, stopwatch } from "../clock.js";
import { Glucose } from "../format/glucose.js";
import { Zone } from "../format/time.js";
import { recall, remember } from "../remembered.js";
import { openPatient, session } from "../session.js";

const NAME = "last login";

export const lastLogin = () => recall(NAME);
export const forgetLogin = () => remember(NAME, null);

export async function rememberLogin() {
  const { user, patients } = session;
  const managed = patients.filter(({ scope }) => scope === "manage");
  const opened = await Promise.all(managed.map(({ id }) => openPatient(id)));
  remember(NAME, {
    userId: user.id,
    unit: user.unit,
    clockBehind: now() - Date.now(),
    patients: opened.map(({ id, name, zone }) => ({ id, name, timezone: zone.name })),
  });
}

/** Until the server answers, the device's clock is taken to be as wrong as it last was. */
export function setClockFromLastLogin() {
  const time = new Date(Date.now() + (lastLogin()?.clockBehind ?? 0));
  setClock(time.toISOString(), stopwatch());
}

/** Those whom the user may log for, with as much of `openPatient` as an entry's form needs. */
export function rememberedPatients() {
  const { userId, unit, patients = [] } = lastLogin() ?? {};
  return patients.map(({ id, name, timezone }) => ({
    id,
    name,
    path: `/v1/patients/${id}`,
    isOwn: id === userId,
    zone: new Zone(timezone),
    glucose: new Glucose(unit),
  }));
}
