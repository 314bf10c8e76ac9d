import { generate } from 'selfsigned';

/** A self-signed certificate for loopback. A process trusts it when its NODE_EXTRA_CA_CERTS names a copy. */
export async function newCertificate(notAfterDate?: Date): Promise<{ cert: string; key: string }> {
  const altNames = [
    { type: 2 as const, value: 'localhost' },
    { type: 7 as const, ip: '127.0.0.1' },
  ];
  const { cert, private: key } = await generate([{ name: 'commonName', value: 'localhost' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    notAfterDate,
    extensions: [{ name: 'subjectAltName', altNames }],
  });
  return { cert, key };
}
