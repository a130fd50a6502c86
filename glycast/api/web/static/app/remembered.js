// Small things that this browser keeps between visits. None is health data.

export const recall = (name) => JSON.parse(localStorage.getItem(name));

/** Null forgets it. */
export function remember(name, value) {
  if (value === null) localStorage.removeItem(name);
  else localStorage.setItem(name, JSON.stringify(value));
}
