import type { VNode } from 'preact';
import { numeral } from '../state/wording.ts';
import type { Attempt } from '../types.ts';
import { momentOf } from '../ui/time.tsx';

const BARS = 30;

const resultOf = ({ status, error }: Attempt): string => (status ? `HTTP ${status}` : String(error).replace('_', ' '));

/** A bar for each recent attempt, oldest first, as tall as it was slow. `attempts` are newest first. */
export function AttemptsChart({ attempts }: { attempts: Attempt[] }): VNode {
  const recent = attempts.slice(0, BARS);
  const failed = recent.filter(({ ok }) => !ok).length;
  const slowestMs = Math.max(1, ...recent.map(({ durationMs }) => durationMs));
  if (recent.length === 0) return <small>Nothing has been sent yet.</small>;
  const summary = `Recent attempts: ${recent.length - failed} delivered, ${failed} failed, slowest ${numeral(slowestMs)}\u00a0ms`;
  return (
    <div>
      <div class="chart" role="img" aria-label={summary}>
        {recent.toReversed().map((attempt) => (
          <span
            class={attempt.ok ? 'taken' : 'failed'}
            style={{ '--height': attempt.durationMs / slowestMs }}
            title={`${momentOf(attempt.at)} · ${resultOf(attempt)} · ${attempt.durationMs} ms`}
          />
        ))}
      </div>
      <details>
        <summary>{summary}</summary>
        <table class="attempts">
          <thead>
            <tr>
              <th>When</th>
              <th>Entry</th>
              <th>Result</th>
              <th>Took</th>
            </tr>
          </thead>
          <tbody>
            {recent.map((attempt) => (
              <tr>
                <td>{momentOf(attempt.at)}</td>
                <td>{attempt.seq === null ? '–' : `#${attempt.seq}`}</td>
                <td class={attempt.ok ? undefined : 'failed'}>{resultOf(attempt)}</td>
                <td>{numeral(attempt.durationMs)} ms</td>
              </tr>
            ))}
          </tbody>
        </table>
      </details>
    </div>
  );
}
