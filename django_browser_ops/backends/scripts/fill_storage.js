// Gives an origin its stored items, before the scripts of its first page run.
({ origin, localStorage: local = [], sessionStorage: session = [] }) => {
  if (window !== top || location.origin !== origin) return;
  for (const { name, value } of local) localStorage.setItem(name, value);
  for (const { name, value } of session) sessionStorage.setItem(name, value);
}
