import { PROOF_HEADER, PROOF_STORAGE_KEY } from '../../auth/session-names.ts';

/** Lets a signed-in browser answer a form without its key. Inline, and named by its hash in the security policy. */
export const OAUTH_SCRIPT = `
const { proof } = JSON.parse(localStorage.getItem('${PROOF_STORAGE_KEY}') ?? '{}');
const answer = proof && (await fetch('/api/session', { headers: { '${PROOF_HEADER}': proof } }));
if (answer?.ok) {
  const element = (id) => document.getElementById(id);
  element('user').textContent = (await answer.json()).user.name;
  element('proof').value = proof;
  element('by-session').hidden = false;
  Object.assign(element('by-key'), { hidden: true, disabled: true });
}
`;
