import { browserBinary } from './browser.ts';
import { certificate } from './certificate.ts';
import { redisBinary } from './redis.ts';

export default async function setup() {
  await Promise.all([redisBinary(), certificate()]);
  browserBinary();
}
