// Returns what a field holds: its text, or the value and label of each option that is selected.
(field) => {
  const label = field.labels?.[0]?.innerText.trim().split("\n")[0] || field.getAttribute("aria-label");
  return {
    connected: field.isConnected,
    label: label ?? "",
    name: field.getAttribute("name") || field.id,
    secret: field.type === "password",
    text: field.isContentEditable ? field.innerText : String(field.value ?? field.innerText),
    options: [...(field.selectedOptions ?? [])].map((option) => [option.value, option.label]),
  };
}
