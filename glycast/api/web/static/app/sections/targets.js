// A patient's target range and goals: changing them, proposing others, and answering a proposal.

import { api } from "../api.js";
import { TARGET_GROUPS } from "../format/words.js";
import { session } from "../session.js";
import { dialogButton, formDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { decimal, field, fieldRow, input, select, whole } from "../ui/fields.js";
import { actionButton } from "../ui/form.js";
import { card, loaded, notice, toast } from "../ui/parts.js";

const GOALS = {
  in_range: "In range, over",
  below_range: "Below it, under",
  above_range: "Above it, under",
  very_high: "Very high, under",
};

export const targetsOf = ({ path, glucose }) => api.get(`${path}/targets`, { unit: glucose.unit });

function inWords({ glucose }, { low, high, goals }) {
  const limits = [
    `lows under ${goals.below_range}%`,
    goals.above_range && `highs under ${goals.above_range}%`,
    goals.very_high && `very highs under ${goals.very_high}%`,
  ];
  const range = `${glucose.number(low)} to ${glucose.text(high)}`;
  return `Aim for ${range} more than ${goals.in_range}% of the time. Keep ${limits.filter(Boolean).join(", ")}.`;
}

/** Loads itself. */
export const targetsCard = (patient, after) =>
  loaded(async () => {
    const targets = await targetsOf(patient);
    return card(
      null,
      h("div.heading", h("h2", "Targets"), targetsButton(patient, targets, after)),
      h("p", h("b", `${TARGET_GROUPS[targets.group]}. `), inWords(patient, targets)),
      h("p.fine", "Every report counts by these. Alerts have their own levels."),
      proposalNotices(patient, targets, after),
    );
  });

/** Loads itself, and is empty unless a proposal waits for this user's answer. */
export const waitingProposals = (patient, after) =>
  loaded(
    async () => patient.may("manage") && proposalNotices(patient, await targetsOf(patient), after),
  );

export function proposalNotices(patient, { proposals }, after) {
  const decides = patient.may("manage");
  return proposals.map((proposal) => {
    const path = `${patient.path}/target-proposals/${proposal.id}`;
    const whose = patient.isOwn ? "" : ` for ${patient.name}`;
    return notice(
      "info",
      h(
        "div.stack",
        h(
          "p",
          h(
            "b",
            decides
              ? `${proposal.by} proposes other targets${whose}. `
              : `You proposed, and ${patient.name} has not yet answered. `,
          ),
          inWords(patient, proposal),
        ),
        proposal.reason && h("blockquote", proposal.reason),
        h(
          "div.tools",
          decides &&
            actionButton("Accept", () => api.post(`${path}/accept`).then(after), {
              tone: "primary",
            }),
          actionButton(decides ? "Decline" : "Withdraw", () => api.delete(path).then(after)),
        ),
      ),
    );
  });
}

export function targetsButton(patient, targets, after) {
  const decides = patient.may("manage");
  if (!decides && session.role !== "clinician") return null;
  return dialogButton(decides ? "Change targets" : "Propose targets", () =>
    chooseTargets(patient, targets, decides, after),
  );
}

function chooseTargets(patient, targets, decides, after) {
  const { glucose, path } = patient;
  const group = select("group", TARGET_GROUPS, { value: targets.group, onchange: update });
  const limit = (label, name) =>
    field(
      `${label}, ${glucose.unit}`,
      decimal(name, { value: glucose.number(targets[name]), required: true }),
    );
  const goal = (name, required) =>
    field(`${GOALS[name]} %`, whole(name, { value: targets.goals[name], required }));
  const own = h(
    "fieldset",
    fieldRow(limit("Range from", "low"), limit("Range to", "high")),
    fieldRow(goal("in_range", true), goal("below_range", true)),
    fieldRow(goal("above_range"), goal("very_high")),
  );
  const standard = h("p.fine");
  function update() {
    const consensus = targets.consensus.find((one) => one.group === group.value);
    own.hidden = own.disabled = Boolean(consensus);
    standard.textContent = consensus
      ? inWords(patient, consensus)
      : "Goals are shares of the time.";
  }
  update();

  async function action({ group: chosen, low, high, reason, ...goals }) {
    const change = {
      group: chosen,
      own: chosen === "own" ? { unit: glucose.unit, low, high, goals } : null,
    };
    if (decides) await api.put(`${path}/targets`, change);
    else await api.post(`${path}/target-proposals`, { ...change, reason });
    toast(decides ? "The targets are saved" : `Proposed. They apply once ${patient.name} accepts.`);
  }
  formDialog(
    decides ? "Change targets" : "Propose targets",
    { submit: decides ? "Save" : "Propose", action, after },
    field("Targets", group),
    standard,
    own,
    !decides && field("Why", input("reason", { maxlength: 500 }), "The patient reads this."),
  );
}
