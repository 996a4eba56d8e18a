// What has been put into a form, kept for as long as the tab is open.

const keyOf = (form) => `osama-draft-${form}-1`;

/** The form's draft, or null if it has none. */
export function loadDraft(form) {
  return JSON.parse(sessionStorage.getItem(keyOf(form)));
}

export function saveDraft(form, draft) {
  try {
    sessionStorage.setItem(keyOf(form), JSON.stringify(draft));
  } catch {
    dropDraft(form); // there is no room for it, and an older draft must not come back in its place
  }
}

export function dropDraft(form) {
  sessionStorage.removeItem(keyOf(form));
}

const propertyOf = (field) => (field.type === "checkbox" ? "checked" : "value");

/** What some fields hold, by their ids or names. */
export function valuesOf(fields) {
  return Object.fromEntries([...fields].map((field) => [field.id || field.name, field[propertyOf(field)]]));
}

export function fillIn(fields, values) {
  for (const field of fields) {
    const value = values[field.id || field.name];
    if (value !== undefined) field[propertyOf(field)] = value;
  }
}
