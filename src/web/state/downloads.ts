import { toasts } from '../ui/toasts.tsx';
import { readFile } from './api.ts';

/** Long enough for a browser that first asks where to save. */
const KEEP_FILE_MS = 60_000;

function save(file: File, name: string): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement('a'), { href, download: name || file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
}

function onClick(event: MouseEvent): void {
  const link = (event.target as Element).closest<HTMLAnchorElement>('a[download][href^="/api/"]');
  if (!link) return;
  event.preventDefault();
  readFile(link.href).then(
    (file) => save(file, link.download),
    (error: Error) => toasts.tell({ text: error.message, failed: true }),
  );
}

/**
 * A browser follows a link without the session's proof, so this fetches every download link to the API instead.
 * Returns the function that stops it.
 */
export function fetchDownloads(): () => void {
  addEventListener('click', onClick, { capture: true });
  return () => removeEventListener('click', onClick, { capture: true });
}
