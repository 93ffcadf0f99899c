// NVTX ranges: summed by name, which gives a roofline per operator, or as they were nested.
import { COLUMN, intervalColumn, numberColumn } from "./columns.js";
import { report } from "./data.js";
import { card, choice, html, nameElement } from "./dom.js";
import { linkedViews, searchBox } from "./explorer.js";
import { duration, percent, scaled } from "./format.js";

const DEEPEST_INDENT = 12;

function rangeName({ name, depth }) {
  const element = nameElement(name);
  element.classList.toggle("nested", depth > 0);
  element.style.marginLeft = `${Math.min(depth, DEEPEST_INDENT)}em`;
  return element;
}

const RANGE_COLUMNS = [
  { title: "Range", style: "name", value: (range) => range.name, cell: rangeName },
  COLUMN.share,
  COLUMN.time,
  numberColumn("Self", (range) => range.selfNs, duration, "Outside the ranges inside it"),
  COLUMN.launches,
  intervalColumn("FLOP", "flop"),
  numberColumn("DRAM bytes", (range) => range.bytes.dram, scaled),
  COLUMN.flopRate,
  COLUMN.dramRate,
  COLUMN.intensity,
  COLUMN.fraction,
  numberColumn("Coverage", (range) => range.coverage, percent, "The time that has a roofline"),
];

export function rangesView() {
  const hint = "A range includes those inside it; its work is that of kernels with a roofline.";
  const { chart, table, show } = linkedViews("NVTX ranges", RANGE_COLUMNS, hint);
  // A range may span unlike GPUs, and then no one GPU's roofs apply.
  const roofs = report.devices.length === 1 ? report.devices[0].ceilings : [];
  const groupings = [report.operators, report.ranges];
  const filter = { ranges: report.operators, matches: () => true };
  const update = (change) => {
    Object.assign(filter, change);
    const ranges = filter.ranges.filter((range) => filter.matches(range.name));
    show(ranges, roofs);
  };
  const filters = html(
    "div",
    { class: "filters" },
    searchBox("Filter by name  ( / )", (matches) => update({ matches })),
    choice("Group by", ["name", "nesting"], (place) => update({ ranges: groupings[place] })),
  );

  update({});
  return [
    report.ranges.some((range) => range.flopPerS > 0) && card("Roofline of ranges", chart),
    card("NVTX ranges", filters, table),
  ];
}
