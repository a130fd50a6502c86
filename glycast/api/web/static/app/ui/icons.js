// Line icons on a grid of 24.

import { svg } from "./dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const PERSON = `${ring(12, 8, 4)}M4 21c1-8 15-8 16 0`;
const PEOPLE = `${ring(9, 8, 3.5)}M2 20c1-7 13-7 14 0M16 4.5c4 1 4 6 0 7M18 15c2 .7 3.6 2.4 4 5`;

const PATHS = {
  now: "M12 3c4 5 6.5 8 6.5 11.5a6.5 6.5 0 0 1-13 0C5.5 11 8 8 12 3z",
  log: "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5.5 11a6.5 6.5 0 0 0 13 0M12 17.5V21",
  history: "M2 14c3 0 3-8 6-8s3.5 12 7 12c2.5 0 3-7 7-7",
  report: "M5 20V11M12 20V4M19 20v-6",
  notes: "M5 3h14v18H5zM9 8h6M9 12h6M9 16h3",
  alerts: "M4 17h16c-4-4 0-13-8-13S8 13 4 17zM10 21h4",
  model: `${ring(12, 12, 9)}${ring(12, 12, 4)}M12 12h0`,
  activity: `${ring(14, 4.5, 2)}M6 12l3-4h4l3 4h3M12.5 8 11 14l4 2v5M11 14l-2 5H5`,
  cohort: "M3 4v16h18M8 8v4M13 10v5M18 12v5",
  foods: "M3 12h18c0 11-18 11-18 0zM9 8V4M15 8V4",
  connect: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h2M20 14v6h-6v-2",
  import: "M12 15V4M7 9l5-5 5 5M4 15v5h16v-5",
  download: "M12 4v11M7 10l5 5 5-5M4 15v5h16v-5",
  sharing: `${ring(6, 12, 2.5)}${ring(18, 5, 2.5)}${ring(18, 19, 2.5)}M8.5 10.5l7-4M8.5 13.5l7 4`,
  profile: `M3 5h18v14H3z${ring(9, 11, 2)}M6 16h6M15 10h3M15 14h3`,
  triage: "M5 21V4h14l-3 4.5 3 4.5H5",
  status: "M2 12h5l3-8 4 16 3-8h5",
  teams: PEOPLE,
  users: PEOPLE,
  people: PEOPLE,
  account: PERSON,
  more: `${ring(5, 12, 1)}${ring(12, 12, 1)}${ring(19, 12, 1)}`,
  arrow: "M4 12h16M13 5l7 7-7 7",
  earlier: "M15 5l-7 7 7 7",
  later: "M9 5l7 7-7 7",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  close: "M6 6l12 12M18 6 6 18",
  print: "M7 9V4h10v5M7 17H4V9h16v8h-3M7 14h10v6H7z",
  camera: `M3 8h4l2-3h6l2 3h4v11H3z${ring(12, 13, 3.2)}`,
  stop: "M7 7h10v10H7z",
};

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
