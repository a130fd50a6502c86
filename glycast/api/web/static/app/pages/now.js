// Current glucose, the forecast, and today so far.

import { api } from "../api.js";
import { forecastChart } from "../charts/forecast.js";
import { rangeBar, rangeKey } from "../charts/ranges.js";
import { DAY, every, iso, MINUTE, now, SECOND } from "../clock.js";
import { judge } from "../format/outlook.js";
import { Zone } from "../format/time.js";
import { currentGlucose, isFresh } from "../live/current.js";
import { attentionNotes } from "../sections/attention.js";
import { dangers, estimate } from "../sections/estimate.js";
import { firstSteps } from "../sections/first-steps.js";
import { loopStatus } from "../sections/loop-status.js";
import { reachNotes } from "../sections/reach-notes.js";
import { waitingProposals } from "../sections/targets.js";
import { todaysTotals } from "../sections/totals.js";
import { h, redrawer } from "../ui/dom.js";
import { actionButton } from "../ui/form.js";
import { icon } from "../ui/icons.js";
import { card, choices, empty, linkButton, notice } from "../ui/parts.js";

const HOURS = [3, 6, 12, 24];

async function load(patient) {
  const { path, glucose } = patient;
  const [unit, from] = [glucose.unit, iso(now() - DAY)];
  const logged = (kind) => (patient.may("all") ? api.all(`${path}/${kind}`, kind, { from }) : []);
  const [ofAllSensors, today, meals, doses] = await Promise.all([
    api.all(`${path}/readings`, "readings", { from, unit }),
    api.get(`${path}/report`, { days: 1, unit }),
    logged("meals"),
    logged("doses"),
  ]);
  const readings = ofAllSensors.filter((reading) => reading.followed);
  // Asked for last, so that it is from no earlier a reading than those.
  const forecast = await api
    .get(`${path}/forecast`, { unit })
    .catch((problem) => ({ reason: problem.message }));
  const hasHistory = readings.length > 0 || (await hasAnyReading(patient));
  return { readings, today, meals, doses, forecast, hasHistory };
}

/** However long ago, so that a silent sensor is not taken for a new account. */
const hasAnyReading = async ({ path }) =>
  (await api.get(`${path}/readings`, { limit: 1 })).readings.length > 0;

const nameOf = (reading) => reading && `${reading.time} ${reading.value}`;

export default async function nowPage({ patient, feed, signal, reopen, refresh }) {
  let [found, hours, loads, asked] = [await load(patient), HOURS[0], 0, 0];
  let [loadedFor, lastChange] = [nameOf(found.readings.at(-1)), feed.lastChange];
  const current = currentGlucose(patient);
  const totals = todaysTotals(patient, signal);
  const slots = {
    dangers: h("div.stack.dangers", { role: "status" }),
    chart: h("div.stack"),
    outlook: h("section.card"),
    today: h("section.card"),
  };
  const draw = Object.fromEntries(
    Object.entries(slots).map(([name, slot]) => [name, redrawer(slot)]),
  );
  const hourChoices = choices(
    "Hours shown",
    HOURS.map((own) => [
      `${own} h`,
      own === hours,
      ({ target }) => {
        for (const button of hourChoices.children)
          button.setAttribute("aria-pressed", button === target);
        hours = own;
        show();
      },
    ]),
  );

  function show() {
    const { readings, today } = found;
    const { range } = today.targets;
    const reading = newestOf(feed.reading, readings.at(-1));
    // An estimate from an earlier reading could reassure beside a low.
    const fresh = isFresh(reading, readings) && !document.hidden ? reading : null;
    const forecast = fresh && found.forecast.based_on === fresh.time ? found.forecast : null;
    const { showsExpected } = judge(patient, fresh, forecast);
    const state = [loads, nameOf(fresh), Boolean(forecast)];
    current.show(reading, readings, range);
    const hasRecent = readings.length > 0;
    draw.chart([state, hours, Math.floor(now() / MINUTE)], () => {
      if (!hasRecent) return found.hasHistory ? silence(patient) : firstSteps(patient, reopen);
      return forecastChart(patient, { ...found, forecast, showsExpected, range, hours });
    });
    const said = dangers(patient, fresh, forecast).flat().filter(Boolean);
    // A screen reader announces each change, so the same words are left alone.
    draw.dangers(
      said.map((one) => one.textContent),
      () => said,
    );
    draw.outlook(state, () => estimate(patient, fresh, forecast, found.forecast.reason));
    draw.today(loads, () => soFar(today));
    current.element.hidden = !(found.hasHistory || reading);
    hourChoices.hidden = slots.outlook.hidden = !hasRecent;
    slots.today.hidden = !today.readings;
  }

  async function reload() {
    const turn = ++asked;
    // The alert bar tells of a lost connection, and what is shown goes on ageing.
    const answer = await load(patient).catch(() => null);
    if (!answer || turn !== asked || signal.aborted) return;
    [found, loads] = [answer, loads + 1];
    show();
  }

  feed.onChange(() => {
    const isNewReading = feed.reading && nameOf(feed.reading) !== loadedFor;
    // A dose or a meal changes the forecast as much as a reading does.
    if (feed.lastChange !== lastChange) totals.reload();
    if (isNewReading || feed.lastChange !== lastChange) reload();
    [loadedFor, lastChange] = [nameOf(feed.reading) ?? loadedFor, feed.lastChange];
    show();
  }, signal);
  every(SECOND, signal, show);
  every(MINUTE, signal, () => document.hidden || reload());
  show();

  return [
    h("h1.unseen", "Now"),
    attentionNotes(patient, signal),
    h(
      "div.now-columns",
      card(null, current.element, slots.dangers, slots.chart, hourChoices),
      h(
        "div.stack",
        patient.may("manage") &&
          linkButton([icon("log"), "Log a meal or insulin"], patient.link("log"), "primary.large"),
        slots.outlook,
        loopStatus(patient, signal),
        slots.today,
        totals,
        waitingProposals(patient, refresh),
        reachNotes(patient, feed, signal),
        zoneNote(patient, reopen),
      ),
    ),
  ];
}

/** Only the stream's has a trend, but a proxy may hold the stream back. */
const newestOf = (streamed, fetched) =>
  fetched && (!streamed || fetched.time > streamed.time) ? fetched : streamed;

const soFar = (today) => [
  h("div.heading", h("h2", "Today"), h("small", `Average ${today.text.mean}`)),
  rangeBar(today.targets.bands),
  rangeKey(today.targets.bands),
];

function zoneNote(patient, reopen) {
  const here = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const useThisZone = () => api.patch(patient.path, { timezone: here }).then(reopen);
  return (
    patient.zone.clock(now()) !== new Zone(here).clock(now()) &&
    notice(
      "info",
      `Times are in ${patient.zone.name}, which is not this device's zone. `,
      patient.isOwn && actionButton(`Use ${here}`, useThisZone, { tone: "quiet" }),
    )
  );
}

const silence = (patient) =>
  empty(
    "No readings in the last day",
    h("p", "Check the sensor, and the app that sends its readings."),
    patient.may("manage") && linkButton("See the connected apps", patient.link("connect")),
  );
