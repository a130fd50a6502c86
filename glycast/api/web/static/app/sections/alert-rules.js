// A patient's alert rules, in words and as forms.

import { api } from "../api.js";
import { joined, number } from "../format/words.js";
import { dialogButton, formDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import {
  checkbox,
  decimal,
  field,
  fieldRow,
  input,
  select,
  valuesIn,
  whole,
} from "../ui/fields.js";
import { badge, card, list, row } from "../ui/parts.js";

const WHILE_IT_HOLDS = "It comes again after this long, if it still holds.";

// `level` words a threshold in the viewer's unit; `wait` labels `for_minutes`.
const KINDS = {
  urgent_low: {
    title: "Urgent low",
    level: "Under",
    isFixed: true,
    snooze:
      "It comes every 5 minutes until it is acknowledged. This is how long it then stays quiet.",
  },
  low: { title: "Low", level: "Under", wait: "For at least, min" },
  predicted_low: { title: "Low predicted", isChance: true },
  insulin: {
    title: "Insulin warning",
    when: "When logged insulin far outweighs logged food",
    snooze:
      "The same dose is warned of again only after this long. A new one is warned of at once.",
  },
  fast_fall: {
    title: "Falling fast",
    level: "Faster than",
    isRate: true,
    wait: "For at least, min",
  },
  unusual_activity: { title: "Unusual activity", level: "Forecast to fall in 30 min by" },
  high: { title: "High", level: "Over", wait: "For at least, min" },
  fast_rise: {
    title: "Rising fast",
    level: "Faster than",
    isRate: true,
    wait: "For at least, min",
  },
  no_data: {
    title: "No data",
    wait: "After a silence of, min",
    once: "It is sent once in each silence.",
  },
  missed_long_acting: {
    title: "Long-acting dose not logged",
    when: "When your usual time for it has passed",
    snooze: "It comes again after this long, if the dose is still not logged.",
  },
  loop_stalled: {
    title: "Loop not running",
    wait: "After no run for, min",
    lacks: "a run",
    snooze: WHILE_IT_HOLDS,
  },
  reservoir_low: { title: "Reservoir low", level: "Under", unit: "units", snooze: WHILE_IT_HOLDS },
  old_site: { title: "Site is old", level: "Older than", unit: "hours", snooze: WHILE_IT_HOLDS },
};

const unitOf = (kind, { unit }) => (kind.isRate ? `${unit} a minute` : (kind.unit ?? unit));
const shownLevel = (kind, level, glucose) =>
  level && (kind.isRate ? number(level, 2) : kind.unit ? String(level) : glucose.number(level));

function condition(kind, rule, glucose) {
  if (kind.when) return kind.when;
  if (kind.isChance)
    return rule.threshold
      ? `At a chance of ${number(100 * rule.threshold)}% or more`
      : "When the model expects a low within 30 min";
  if (!kind.level) return `After ${rule.for_minutes} min without ${kind.lacks ?? "a reading"}`;
  const lasting = rule.for_minutes ? ` for ${rule.for_minutes} min` : "";
  return `${kind.level} ${shownLevel(kind, rule.threshold, glucose)} ${unitOf(kind, glucose)}${lasting}`;
}

export function rulesCard(patient, rules, refresh) {
  function toRow([name, rule]) {
    const kind = KINDS[name];
    const state = kind.isFixed ? "Always on" : rule.enabled ? "On" : "Off";
    const hours = rule.periods.map(
      ({ start, end, enabled }) => `${enabled === false ? "off" : "different"} ${start}–${end}`,
    );
    const edit = () => editRule(patient, name, rule, refresh);
    return row(
      [kind.title, badge(rule.enabled ? "good" : "neutral", state)],
      joined(condition(kind, rule, patient.glucose), ...hours),
      patient.may("manage") &&
        dialogButton("Change", edit, { tone: "quiet", label: `Change: ${kind.title}` }),
    );
  }
  return card("Rules", list(Object.entries(rules), toRow));
}

/** The fields that a rule and its periods both have, and how to read them. */
function levelFields(kind, setting, glucose, required) {
  const level = kind.isChance
    ? setting.threshold && number(100 * setting.threshold)
    : shownLevel(kind, setting.threshold, glucose);
  const placeholder = required ? null : "As above";
  const element = fieldRow(
    kind.isChance &&
      field(
        "Chance, %",
        decimal("threshold", { value: level, placeholder: placeholder ?? "The model's own" }),
      ),
    kind.level &&
      field(
        `${kind.level}, ${unitOf(kind, glucose)}`,
        decimal("threshold", { value: level, required, placeholder }),
      ),
    kind.wait &&
      field(kind.wait, whole("for_minutes", { value: setting.for_minutes, required, placeholder })),
  );
  function read() {
    const values = valuesIn(element);
    // A level that was only shown, rounded, must not move.
    if (values.threshold === Number(level)) values.threshold = setting.threshold;
    else if (kind.isChance && values.threshold) values.threshold /= 100;
    return values;
  }
  return { element, read };
}

function periodFields(kind, period, glucose, remove) {
  const levels = levelFields(kind, period, glucose, false);
  const hours = fieldRow(
    field("From", input("start", { type: "time", value: period.start, required: true })),
    field("Until", input("end", { type: "time", value: period.end, required: true })),
    field(
      "Alert is",
      select(
        "enabled",
        { "": "As above", true: "On", false: "Off" },
        { value: String(period.enabled ?? "") },
      ),
    ),
  );
  const element = h(
    "fieldset.boxed",
    hours,
    levels.element,
    h("button.quiet", { type: "button", onclick: remove }, "Remove these hours"),
  );
  function read() {
    const values = valuesIn(hours);
    return { ...values, enabled: JSON.parse(values.enabled), ...levels.read() };
  }
  return { element, read };
}

function editRule({ path, glucose }, name, rule, after) {
  const kind = KINDS[name];
  const levels = levelFields(kind, rule, glucose, true);
  const [periods, periodList] = [new Set(), h("div.stack")];
  function addPeriod(period) {
    const fields = periodFields(
      kind,
      period,
      glucose,
      () => periods.delete(fields) && fields.element.remove(),
    );
    periods.add(fields);
    periodList.append(fields.element);
  }
  rule.periods.forEach(addPeriod);
  const enabled = checkbox("This alert is on", "enabled", { checked: rule.enabled });

  function action({ snooze_minutes, escalate_after_minutes }) {
    const own = !kind.isFixed && {
      ...valuesIn(enabled),
      ...levels.read(),
      periods: [...periods].map(({ read }) => read()),
    };
    return api.put(`${path}/alert-rules`, {
      unit: glucose.unit,
      rules: { [name]: { ...own, snooze_minutes, escalate_after_minutes } },
    });
  }
  formDialog(
    kind.title,
    { submit: "Save", action, after },
    kind.isFixed
      ? h("p", `${condition(kind, rule, glucose)}, at once. It cannot be switched off.`)
      : [enabled, levels.element],
    kind.once
      ? h("p.fine", kind.once)
      : field(
          "Snooze, min",
          whole("snooze_minutes", { value: rule.snooze_minutes, required: true }),
          kind.snooze ??
            "It comes again with the first reading after this long, if that still shows it.",
        ),
    field(
      "Tell followers after, min",
      whole("escalate_after_minutes", { value: rule.escalate_after_minutes, placeholder: "Never" }),
      "If nobody has acknowledged it by then. Guardians are always told at once.",
    ),
    !kind.isFixed && [
      periodList,
      h(
        "div",
        dialogButton(
          "Set other limits for some hours",
          () => addPeriod({ start: "22:00", end: "07:00" }),
          { tone: "quiet" },
        ),
      ),
    ],
  );
}
