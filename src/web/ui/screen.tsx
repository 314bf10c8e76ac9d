import type { ComponentChildren, VNode } from 'preact';
import { useTitle } from '../state/route.ts';
import { BackLink } from './link.tsx';

/** A heading over a scrolling column of cards. */
export function Screen(props: { title: string; about: string; children: ComponentChildren }): VNode {
  useTitle(props.title);
  return (
    <>
      <header class="bar ruled">
        <BackLink />
        <div class="bar-title">
          <h1>{props.title}</h1>
          <small>{props.about}</small>
        </div>
      </header>
      <div class="sheet">
        <div class="stack">{props.children}</div>
      </div>
    </>
  );
}
