// The hierarchical roofline of kernels or ranges, with its switches.
import { domainOf, drawAxes, frameOf } from "./axes.js";
import { LEVELS, report, shapeText, totalTimeNs } from "./data.js";
import { checkbox, facts, fill, html, onWidth } from "./dom.js";
import { clipped, count, counted, interval, percent, plain, ratio } from "./format.js";
import { InkMap } from "./labels.js";
import { drawMarks, markIcon, nameMarks, placeMarks } from "./marks.js";
import { Surface } from "./pointer.js";
import { drawRoofs, highestRate, labelRoofs, roofIcon } from "./roofs.js";

// After the first few, an item with less of the time than this does not stretch the axes.
const FIRST_FEW = 12;
const NOTABLE_SHARE = 0.002;
// Nor does a level that one of many items leaves all but unused, if it has a mark for another.
const NOTABLE_INTENSITY = 1e4;
const ROOF_KINDS = ["measured", "theoretical"];

function describeLevel(item, { id, title }) {
  const intensity = `${plain(item.intensity[id], 5)} FLOP/B`;
  const cells = [[markIcon(id), title], count(item.bytes[id], "B"), intensity];
  return html(
    "tr",
    {},
    cells.map((cell) => html("td", {}, cell)),
  );
}

/** A kernel's work is per launch; a range's is its total. */
export function describeItem(item) {
  const launches = counted(item.launches, "launch", "launches");
  const bound = item.bound ? `; bound: ${item.bound}` : "";
  return [
    html("strong", {}, clipped(item.name, 120)),
    html("p", {}, item.family ? `${shapeText(item)}; ${launches}` : launches),
    facts([
      ["Total time", `${count(item.timeNs, "ns")} (${percent(item.share)})`],
      ["Median", item.family && count(item.medianNs, "ns")],
      ["Rate", interval(item.flopPerS, item.flopPerSHigh, "FLOP/s", 5)],
      ["Of roof", `${percent(item.fraction)}${bound}`],
      [item.family ? "Per launch" : "Work", count(item.flop, "FLOP")],
      ["Flags", item.flags],
    ]),
    html(
      "table",
      {},
      LEVELS.map((level) => describeLevel(item, level)),
    ),
  ];
}

function fitDomains(items, roofs, levels) {
  const leastNs = NOTABLE_SHARE * totalTimeNs(items);
  const notable = items.filter((item, place) => place < FIRST_FEW || item.timeNs >= leastNs);
  const intensities = notable.flatMap((item) => {
    const known = levels.map((level) => item.intensity[level]).filter(Boolean);
    const limit = Math.max(Math.min(...known), items.length > 1 ? NOTABLE_INTENSITY : Infinity);
    return known.filter((intensity) => intensity <= limit);
  });
  const peak = highestRate(roofs, false, "theoretical");
  const rateOf = (roof) => roof.theoretical ?? roof.measured;
  const flats = roofs.filter((roof) => !roof.isMemory).map(rateOf);
  const ridges = roofs.filter((roof) => roof.isMemory).map((roof) => peak / rateOf(roof));
  // Right of the last ridge there must be room for the labels of the flat roofs.
  const room = ridges.filter(Number.isFinite).map((ridge) => 20 * ridge);
  const x = domainOf([0.2, 10, ...room, ...intensities]);
  // Marks crowd along the slopes, whose labels then need room of their own.
  if (items.length > FIRST_FEW) x[0] -= 0.5;
  return {
    x,
    y: domainOf([2e11, 1e12, ...flats, ...notable.map((item) => item.flopPerS)]),
  };
}

function passesL2Roof({ flopPerS, intensity }, roofs) {
  const rate = roofs.find((roof) => roof.id === "l2")?.theoretical;
  return rate && intensity.l2 && flopPerS / intensity.l2 > rate;
}

function absenceText(items, marksByItem) {
  const absent = Map.groupBy(
    items.filter((item) => !marksByItem.has(item)),
    (item) => {
      if (item.flop === 0) return "without floating-point work";
      return item.flop > 0 && item.flopPerS > 0 ? "off the scale" : "without a roofline";
    },
  );
  // Ranges nest, so their times do not add up.
  const allNs = items[0]?.family && totalTimeNs(items);
  const parts = [...absent].map(([reason, group]) => {
    const share = allNs ? ` (${percent(ratio(totalTimeNs(group), allNs))} of the time)` : "";
    return `${counted(group.length, "row")} ${reason}${share}`;
  });
  return parts.length ? `Not drawn: ${parts.join(", ")}.` : "";
}

export class Roofline {
  #hidden = new Set(["unusual"]);
  #switches = html("div", { class: "switches" });
  #caption = html("p", { class: "caption" });
  #unzoom = html("button", { type: "button", hidden: true, onclick: () => this.#zoom(null) });
  #domains = null;
  #items = [];
  #roofs = [];
  #width = 0;
  #options;

  /** The options are those of a Surface, and hint, height and isNamed. */
  constructor(options) {
    this.#options = options;
    const onZoom = (domains) => this.#zoom(domains);
    this.surface = new Surface({ ...options, describe: describeItem, onZoom });
    this.surface.element.style.height = `${options.height}px`;
    this.element = html("div", {}, this.#switches, this.surface.element, this.#caption);
    this.#unzoom.append("Zoom out");
    onWidth(this.element, (width) => {
      this.#width = width;
      this.#draw();
    });
  }

  /** The items come heaviest first. */
  show(items, roofs) {
    this.#items = items;
    if (roofs !== this.#roofs) {
      this.#roofs = roofs;
      this.#addSwitches();
    }
    this.#zoom(null);
  }

  #zoom(domains) {
    this.#domains = domains;
    this.#unzoom.hidden = !domains;
    this.#draw();
  }

  #knownKinds() {
    return ROOF_KINDS.filter((kind) => this.#roofs.some((roof) => roof[kind] !== null));
  }

  #switch(id, label) {
    return checkbox(label, !this.#hidden.has(id), (isOn) => {
      if (isOn) this.#hidden.delete(id);
      else this.#hidden.add(id);
      this.#draw();
    });
  }

  #addSwitches() {
    const kinds = this.#knownKinds();
    const hasUnusual = this.#roofs.some((roof) => !roof.isUsual && !roof.isMemory);
    fill(
      this.#switches,
      LEVELS.map(({ id, title }) => this.#switch(id, [markIcon(id), title])),
      kinds.length > 1 && kinds.map((kind) => this.#switch(kind, [roofIcon(kind), kind])),
      hasUnusual && this.#switch("unusual", "unused tensor roofs"),
      this.#unzoom,
    );
  }

  #shownRoofs(levels) {
    const isWanted = (roof) => roof.isUsual || !this.#hidden.has("unusual");
    return this.#roofs.filter((roof) =>
      roof.isMemory ? levels.includes(roof.id) : isWanted(roof),
    );
  }

  #draw() {
    if (this.#width === 0) return;
    const isShown = (id) => !this.#hidden.has(id);
    const levels = LEVELS.map(({ id }) => id).filter(isShown);
    const kinds = this.#knownKinds().filter(isShown);
    const roofs = this.#shownRoofs(levels);
    const placeable = this.#items.filter((item) => item.flopPerS > 0 && item.flop > 0);
    const domains = this.#domains ?? fitDomains(placeable, roofs, levels);
    const frame = frameOf(this.#width, this.#options.height, domains);
    const marksByItem = placeMarks(frame, placeable, levels);
    const map = new InkMap(frame);

    const layers = [
      drawAxes(frame, "Arithmetic intensity (FLOP/byte)", "FLOP/s"),
      drawMarks(map, marksByItem),
      drawRoofs(map, roofs, kinds),
      labelRoofs(map, roofs, kinds),
      this.#options.isNamed && nameMarks(map, marksByItem),
    ];
    this.surface.show(frame, layers, marksByItem);
    const roofsAre = kinds.length > 1 ? "measured (theoretical)" : kinds[0];
    const parts = [this.#options.hint, roofsAre && `Roofs: ${roofsAre}.`];
    if (placeable.some((item) => passesL2Roof(item, roofs))) parts.push(report.run.l2Caveat);
    fill(this.#caption, [...parts, absenceText(this.#items, marksByItem)].join(" "));
  }
}
