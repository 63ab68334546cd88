// Gives an origin its stored items, before the scripts of its first page run.
({ origin, localStorage: items }) => {
  if (window !== top || location.origin !== origin) return;
  for (const { name, value } of items) localStorage.setItem(name, value);
}
