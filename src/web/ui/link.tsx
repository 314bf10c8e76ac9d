import type { AnchorHTMLAttributes, VNode } from 'preact';
import { navigate } from '../state/route.ts';
import { Icon } from './icon.tsx';

type LinkProps = Pick<AnchorHTMLAttributes, 'class' | 'children' | 'aria-label'> & { to: string; current?: boolean };

/** A link to another screen of the page. */
export function Link({ to, current, ...anchor }: LinkProps): VNode {
  const follow = (event: MouseEvent): void => {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(to);
  };
  return <a {...anchor} href={to} aria-current={current ? 'page' : undefined} onClick={follow} />;
}

/** Shown only where the list of meetings does not fit beside the screen. */
export function BackLink(): VNode {
  return (
    <Link to="/" class="button quiet square back" aria-label="All meetings">
      <Icon name="back" />
    </Link>
  );
}
