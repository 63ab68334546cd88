// Returns the document's origin and its session storage, in the form that fill_storage.js takes.
() => ({
  origin: location.origin,
  items: Object.keys(sessionStorage).sort().map((name) => ({ name, value: sessionStorage.getItem(name) })),
})
