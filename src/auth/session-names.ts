/** The header in which a browser sends its session's proof. */
export const PROOF_HEADER = 'earshot-proof';
/** The key of `localStorage` under which the page keeps `{user, proof}` as JSON. */
export const PROOF_STORAGE_KEY = 'earshot-session';
