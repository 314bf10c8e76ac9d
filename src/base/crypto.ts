import { createCipheriv, createDecipheriv, hash, hkdfSync, randomBytes, timingSafeEqual } from 'node:crypto';

export function sha256(text: string): string {
  return hash('sha256', text, 'hex');
}

export function sameText(a: string, b: string): boolean {
  return timingSafeEqual(Buffer.from(sha256(a)), Buffer.from(sha256(b)));
}

const IV_BYTES = 12;
const TAG_BYTES = 16;

/** Everything that is derived from `EARSHOT_SECRET`. */
export class Vault {
  private readonly cipherKey: Buffer;
  private readonly tagKey: string;

  constructor(secret: string) {
    const derive = (purpose: string): Buffer => Buffer.from(hkdfSync('sha256', secret, '', `earshot ${purpose}`, 32));
    this.cipherKey = derive('cipher');
    this.tagKey = derive('tag').toString('base64');
  }

  /** A keyed hash of 128 bits. Cutting SHA-256 in half rules out length extension, at a third of HMAC's cost. */
  tag(purpose: string, text: string): string {
    return sha256(`${this.tagKey}${purpose}:${text}`).slice(0, 32);
  }

  seal(text: string): string {
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.cipherKey, iv);
    const encrypted = Buffer.concat([cipher.update(text), cipher.final()]);
    return Buffer.concat([iv, cipher.getAuthTag(), encrypted]).toString('base64url');
  }

  unseal(sealed: string): string {
    const bytes = Buffer.from(sealed, 'base64url');
    const decipher = createDecipheriv('aes-256-gcm', this.cipherKey, bytes.subarray(0, IV_BYTES));
    decipher.setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()]).toString();
  }
}
