// A screen's heading, which also names the tab.

import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { contained } from "../../ui/words";
import { Text } from "./text";

interface TitleProps {
  text: string;
  /** Goes right after the heading. */
  tag?: ComponentChildren;
  /** The screen's buttons and filters. */
  children?: ComponentChildren;
}

export function Title({ text, tag, children }: TitleProps) {
  useEffect(() => void (document.title = `${contained(text)} · Parlor console`), [text]);
  return (
    <header class="title">
      <div>
        <h1>
          <Text text={text} />
        </h1>
        {tag}
      </div>
      {children && <div class="row">{children}</div>}
    </header>
  );
}
