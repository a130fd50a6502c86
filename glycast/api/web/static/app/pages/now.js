// Current glucose, the forecast, and today so far.

import { api } from "../api.js";
import { forecastChart } from "../charts/forecast.js";
import { rangeBar, rangeKey } from "../charts/ranges.js";
import { DAY, every, iso, MINUTE, now, SECOND } from "../clock.js";
import { Zone } from "../format/time.js";
import { percent } from "../format/words.js";
import { currentGlucose, isFresh } from "../live/current.js";
import { canSound } from "../live/sound.js";
import { firstSteps } from "../sections/first-steps.js";
import { session } from "../session.js";
import { h, redrawer } from "../ui/dom.js";
import { actionButton } from "../ui/form.js";
import { icon } from "../ui/icons.js";
import { card, choices, linkButton, notice, stat, stats } from "../ui/parts.js";

const HOURS = [3, 6, 12, 24];
const MINUTES_AHEAD = { 30: "In 30 min", 60: "In 1 hour", 120: "In 2 hours" };

async function load({ path, glucose: { unit } }) {
  const [readings, today] = await Promise.all([
    api.all(`${path}/readings`, "readings", { from: iso(now() - DAY), unit }),
    api.get(`${path}/report`, { days: 1, unit }),
  ]);
  // An uploader's clock may run ahead, and a forecast for now would miss its newest reading.
  const newest = readings.at(-1)?.time;
  const at = Date.parse(newest) > now() ? newest : null;
  const forecast = await api
    .get(`${path}/forecast`, { at, unit })
    .catch((problem) => ({ reason: problem.message }));
  return { readings, today, forecast };
}

const nameOf = (reading) => reading && `${reading.time} ${reading.value}`;

export default async function nowPage({ patient, feed, signal, reopen }) {
  let [found, hours, loads, asked] = [await load(patient), HOURS[0], 0, 0];
  const invitations = patient.may("manage")
    ? (await api.get(`${patient.path}/invitations`)).teams
    : [];
  let loadedFor = nameOf(found.readings.at(-1));
  const current = currentGlucose(patient);
  const slots = {
    chart: h("div.stack"),
    outlook: h("section.card"),
    today: h("section.card"),
    notes: h("div.stack"),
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
    const isUsable = isFresh(reading, readings) && found.forecast.based_on === reading.time;
    const forecast = isUsable && !document.hidden ? found.forecast : null;
    const state = [loads, Boolean(forecast)];
    current.show(reading, readings, range);
    const hasRecent = readings.length > 0;
    draw.chart([state, hours, Math.floor(now() / MINUTE)], () =>
      hasRecent
        ? forecastChart(patient, { readings, forecast, range, hours })
        : firstSteps(patient, reopen),
    );
    draw.outlook(state, () => outlook(patient, forecast, found.forecast.reason));
    draw.today(loads, () => soFar(patient, today));
    draw.notes([feed.deliveryWarning, canSound()], () => notes(patient, feed, reopen));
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
    if (feed.reading && nameOf(feed.reading) !== loadedFor) reload();
    loadedFor = nameOf(feed.reading) ?? loadedFor;
    show();
  }, signal);
  every(SECOND, signal, show);
  every(MINUTE, signal, () => document.hidden || reload());
  show();

  return [
    h("h1.unseen", "Now"),
    invitations.map(({ name }) =>
      notice(
        "info",
        h(
          "a",
          { href: patient.link("sharing") },
          `${name} asks to see ${patient.isOwn ? "your" : "this"} data`,
        ),
      ),
    ),
    h(
      "div.now-columns",
      card(null, current.element, slots.chart, hourChoices),
      h(
        "div.stack",
        patient.may("manage") &&
          linkButton([icon("log"), "Log a meal or insulin"], patient.link("log"), "primary.large"),
        slots.outlook,
        slots.today,
        slots.notes,
      ),
    ),
  ];
}

/** Only the stream's has a trend, but a proxy may hold the stream back. */
const newestOf = (streamed, fetched) =>
  fetched && (!streamed || fetched.time > streamed.time) ? fetched : streamed;

function outlook(
  { glucose, zone, link },
  forecast,
  reason = "There is none from a current reading.",
) {
  if (!forecast) return [h("h2", "No estimate"), h("p.fine", reason)];
  const ahead = ({ minutes, value, lower, upper }) =>
    stat(
      MINUTES_AHEAD[minutes],
      `≈ ${glucose.number(value)}`,
      `${glucose.number(lower)} to ${glucose.number(upper)}`,
    );
  const chance = percent(Math.min(99.5, Math.max(0.5, 100 * forecast.low_probability)));
  const low = `Chance of going under ${glucose.text(glucose.range[0])} within 30 min: ${chance}`;
  return [
    h("h2", `Estimate, ${glucose.unit}`),
    h(
      "div.estimates",
      stats(forecast.points.filter(({ minutes }) => minutes in MINUTES_AHEAD).map(ahead)),
    ),
    forecast.low_warning
      ? notice("danger", h("b", "A low may be coming. "), low)
      : h("p.chance", low),
    h(
      "p.fine",
      `From the ${zone.clock(forecast.based_on)} reading, by the `,
      h("a", { href: link("model") }, `${forecast.model.kind} model`),
      ". The range is meant to hold 8 times in 10. Do not dose from an estimate.",
    ),
  ];
}

const soFar = ({ glucose }, today) => [
  h("div.heading", h("h2", "Today"), h("small", `Mean ${glucose.text(today.mean)}`)),
  rangeBar(today.targets.bands),
  rangeKey(today.targets.bands),
];

function notes(patient, feed, reopen) {
  const here = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const isElsewhere = patient.zone.clock(now()) !== new Zone(here).clock(now());
  const useThisZone = () => api.patch(patient.path, { timezone: here }).then(reopen);
  return [
    patient.isOwn &&
      feed.deliveryWarning &&
      notice(
        "warning",
        feed.deliveryWarning,
        " ",
        h("a", { href: patient.link("alerts") }, "Set up alerts"),
      ),
    isElsewhere &&
      notice(
        "info",
        `Times are in ${patient.zone.name}, which is not this device's zone. `,
        patient.isOwn && actionButton(`Use ${here}`, useThisZone, { tone: "quiet" }),
      ),
    session.role !== "clinician" &&
      !canSound() &&
      h("p.fine", "Alerts on this page are silent until you tap it once."),
  ];
}
