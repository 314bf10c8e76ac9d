import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { generate } from 'selfsigned';

const folder = fileURLToPath(new URL('../../node_modules/.cache/earshot/', import.meta.url));

/** A process trusts the test certificate when its NODE_EXTRA_CA_CERTS names this file. */
export const CERTIFICATE_FILE = `${folder}cert.pem`;

export async function newCertificate() {
  const altNames = [
    { type: 2 as const, value: 'localhost' },
    { type: 7 as const, ip: '127.0.0.1' },
  ];
  const { cert, private: key } = await generate([{ name: 'commonName', value: 'localhost' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    notAfterDate: new Date('2100-01-01'),
    extensions: [{ name: 'subjectAltName', altNames }],
  });
  return { cert, key };
}

export async function certificate() {
  if (!existsSync(CERTIFICATE_FILE)) {
    const { cert, key } = await newCertificate();
    mkdirSync(folder, { recursive: true });
    writeFileSync(`${folder}key.pem`, key);
    writeFileSync(CERTIFICATE_FILE, cert);
  }
  return { cert: readFileSync(CERTIFICATE_FILE, 'utf8'), key: readFileSync(`${folder}key.pem`, 'utf8') };
}
