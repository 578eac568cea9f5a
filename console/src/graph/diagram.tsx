import { Maximize, ZoomIn, ZoomOut } from "lucide-react";
import { type ReactNode, useId, useMemo, useState } from "react";
import { phrases } from "../text/phrases.js";
import { IconButton } from "../ui/controls.js";
import { Scroller } from "../ui/page.js";
import { useWidth } from "../ui/use-width.js";
import { type Layout, layOut, NODE_HEIGHT, type Shape } from "./layout.js";

/** The scale of a diagram that is too wide to be seen whole, and scrolls. */
const LEAST_READABLE = 0.68;
/** A diagram that overflows only a little is better seen whole. */
const LEAST_WHOLE = 0.5;
const PHONE_WIDTH = 560;

const t = phrases({
  zoomIn: ["Zoom in", "Ampliar"],
  zoomOut: ["Zoom out", "Reduzir"],
  fit: ["Fit the width", "Ajustar à largura"],
});

export interface DiagramNode {
  id: string;
  title: string;
  caption: string;
  className?: string;
}

export interface DiagramEdge {
  from: string;
  to: string;
  className?: "critical" | undefined;
  label?: string;
  thickness?: number;
}

interface DiagramProps {
  nodes: readonly DiagramNode[];
  edges: readonly DiagramEdge[];
  downwards?: boolean;
  legend?: ReactNode;
  selected?: string | undefined;
  onSelect?: (id: string | undefined) => void;
}

export function Diagram({ nodes, edges, downwards, legend, selected, onSelect }: DiagramProps): ReactNode {
  const [frame, room] = useWidth();
  const [zoom, setZoom] = useState<number>();
  // Laying out is the costly part, so it is done again only when the shape changes, and not for a new status.
  const shape = JSON.stringify({
    nodes: nodes.map(({ id, title }) => [id, title.length]),
    edges: edges.map(({ from, to }) => [from, to]),
    direction: downwards || window.innerWidth < PHONE_WIDTH ? "TB" : "LR",
  } satisfies Shape);
  const layout = useMemo(() => layOut(JSON.parse(shape)), [shape]);
  const fitting = Math.min(1, room / layout.width);
  const scale = zoom ?? (fitting >= LEAST_WHOLE ? fitting : LEAST_READABLE);

  return (
    <div ref={frame}>
      <Scroller className={downwards ? "diagram tall" : "diagram"}>
        <div className="sheet" style={{ width: Math.floor(layout.width * scale), height: layout.height * scale }}>
          <div style={{ width: layout.width, height: layout.height, transform: `scale(${scale})` }}>
            <Lines edges={edges} layout={layout} />
            {nodes.map(({ id, title, caption, className = "" }, index) => {
              const box = layout.boxes[index];
              const Tag = onSelect ? "button" : "div";
              return (
                <Tag
                  key={id}
                  className={`node ${className}`}
                  title={title}
                  style={{ left: box?.x, top: box?.y, width: box?.width, height: NODE_HEIGHT }}
                  aria-pressed={onSelect && id === selected}
                  onClick={() => onSelect?.(id === selected ? undefined : id)}
                >
                  <strong>{title}</strong>
                  <small>{caption}</small>
                </Tag>
              );
            })}
          </div>
        </div>
      </Scroller>
      <div className="diagram-foot">
        <div className="legend">{legend}</div>
        <IconButton label={t.zoomOut} onClick={() => setZoom(Math.max(0.05, scale / 1.3))}>
          <ZoomOut />
        </IconButton>
        <IconButton label={t.zoomIn} onClick={() => setZoom(Math.min(2, scale * 1.3))}>
          <ZoomIn />
        </IconButton>
        <IconButton label={t.fit} onClick={() => setZoom(fitting)}>
          <Maximize />
        </IconButton>
      </div>
    </div>
  );
}

function Lines({ edges, layout }: { edges: readonly DiagramEdge[]; layout: Layout }): ReactNode {
  const id = useId();
  const arrow = { markerUnits: "userSpaceOnUse", markerWidth: 8, markerHeight: 8, refX: 7, refY: 4, orient: "auto" };
  return (
    <svg width={layout.width} height={layout.height} aria-hidden="true">
      {["plain", "critical"].map((kind) => (
        <marker key={kind} id={id + kind} className={kind} {...arrow}>
          <path d="M0 0 8 4 0 8z" />
        </marker>
      ))}
      {edges.map(({ from, to, className = "plain", label, thickness }, index) => {
        const line = layout.lines[index];
        return (
          <g key={JSON.stringify([from, to])} className={`edge ${className}`}>
            <path d={line?.path} markerEnd={`url(#${id}${className})`} style={{ strokeWidth: thickness }} />
            {label && <text {...line?.middle}>{label}</text>}
          </g>
        );
      })}
    </svg>
  );
}
