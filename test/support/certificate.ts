import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { newCertificate } from '../../src/cli/certificate.ts';

export { newCertificate };

const folder = fileURLToPath(new URL('../../node_modules/.cache/earshot/', import.meta.url));

/** A process trusts the test certificate when its NODE_EXTRA_CA_CERTS names this file. */
export const CERTIFICATE_FILE = `${folder}cert.pem`;

export async function certificate() {
  if (!existsSync(CERTIFICATE_FILE)) {
    const { cert, key } = await newCertificate(new Date('2100-01-01'));
    mkdirSync(folder, { recursive: true });
    writeFileSync(`${folder}key.pem`, key);
    writeFileSync(CERTIFICATE_FILE, cert);
  }
  return { cert: readFileSync(CERTIFICATE_FILE, 'utf8'), key: readFileSync(`${folder}key.pem`, 'utf8') };
}
