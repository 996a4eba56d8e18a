// What has been put into a form, kept for as long as the tab is open.

import { tabShelf } from "./shelf.js";

const keyOf = (form) => `osama-draft-${form}-1`;

/** The form's draft, or null if it has none. */
export function loadDraft(form) {
  return tabShelf.get(keyOf(form));
}

export function saveDraft(form, draft) {
  dropDraft(form); // if there is no room for the new one, an older one must not come back in its place
  tabShelf.set(keyOf(form), draft);
}

export function dropDraft(form) {
  tabShelf.remove(keyOf(form));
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
