const MAX_ID_CHARACTERS = 1024;
// Unicode's White_Space. String.trim differs from it in U+0085 and U+FEFF.
const SPACE = /\p{White_Space}/u;
const EMAIL_ADDRESS = /^[^@]+@[^@][^@.]*\.[^@]+$/u;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/**
 * Trims an id and puts it in NFC, and lower-cases an e-mail address or a UUID, as core's Subject does.
 * @param {string} typed
 */
export function canonicalId(typed) {
  const characters = [...typed];
  const kept = characters.map((character) => !SPACE.test(character));
  const trimmed = characters.slice(kept.indexOf(true), kept.lastIndexOf(true) + 1);
  if (trimmed.length === 0) {
    throw new Error("the person's id is empty");
  }
  if (trimmed.length > MAX_ID_CHARACTERS) {
    throw new Error(`the person's id is longer than ${MAX_ID_CHARACTERS} characters`);
  }
  const id = trimmed.join("").normalize("NFC");
  if (/\p{Surrogate}/u.test(id)) {
    throw new Error("the person's id holds half of a UTF-16 surrogate pair");
  }
  const folds = (EMAIL_ADDRESS.test(id) && !SPACE.test(id)) || UUID.test(id);
  // Some letters compose with their accent only in lower case.
  return folds ? id.toLowerCase().normalize("NFC") : id;
}
