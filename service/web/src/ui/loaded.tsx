// Fetches something, keeps it up to date, and says so when it cannot.

import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { asProblem, type Problem } from "../api/problems";

const GONE = [403, 404];

export interface Loaded<T> {
  value: T | null;
  problem: Problem | null;
  reload: () => Promise<void>;
}

interface Result<T> {
  subject: string;
  value: T | null;
  problem: Problem | null;
}

/**
 * What was loaded for one `subject` is never shown for another. It is loaded again every
 * `everyMs` unless that is null, and soon after `version` changes.
 */
export function useLoaded<T>(
  load: () => Promise<T>,
  subject: string,
  everyMs: number | null,
  version = "",
): Loaded<T> {
  const [result, setResult] = useState<Result<T> | null>(null);
  const state = useRef({ load, subject, asked: 0, shown: 0, running: 0, version }).current;
  Object.assign(state, { load, subject });

  async function reload(): Promise<void> {
    const { subject: asked } = state;
    const number = ++state.asked;
    state.running++;
    let value: T | null = null;
    let problem: Problem | null = null;
    try {
      value = await state.load();
    } catch (failure) {
      problem = asProblem(failure);
    }
    state.running--;
    if (number < state.shown) return;
    state.shown = number;
    const keepsOld = problem && !GONE.includes(problem.status ?? 0);
    setResult((last) => ({
      subject: asked,
      value: keepsOld && last?.subject === asked ? last.value : value,
      problem,
    }));
  }

  useEffect(() => {
    void reload();
    if (everyMs === null) return;
    const timer = setInterval(() => state.running === 0 && !document.hidden && reload(), everyMs);
    const whenShown = () => !document.hidden && reload();
    document.addEventListener("visibilitychange", whenShown);
    return () => {
      clearInterval(timer);
      document.removeEventListener("visibilitychange", whenShown);
    };
  }, [subject, everyMs]);

  useEffect(() => {
    if (version !== state.version && state.running === 0) {
      state.version = version;
      void reload();
    }
  }, [version, result]);

  const current = result?.subject === subject ? result : { value: null, problem: null };
  return { value: current.value, problem: current.problem, reload };
}

interface Props<T> {
  from: Loaded<T>;
  children: (value: T) => ComponentChildren;
}

/** Shows what was loaded, and marks it when it is out of date. */
export function Shown<T>({ from: { value, problem }, children }: Props<T>) {
  return (
    <>
      {problem && (
        <p class="notice" data-tone="technical" role="status">
          {value !== null && "This is not up to date. "}
          {problem.message}
        </p>
      )}
      {value === null && !problem && <p class="soft">Loading…</p>}
      {value !== null && children(value)}
    </>
  );
}
