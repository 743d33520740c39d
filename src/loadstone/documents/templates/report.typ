// Lays out report.json. Only the stored formulas are evaluated; every other string is plain text.
#let report = json("report.json")
#let width = report.width * 1pt

#set document(title: report.title)
#set page(paper: "a4", margin: (x: (210mm - width) / 2, y: 20mm), numbering: "1")
#set text(font: "Libertinus Serif", size: 10.5pt, lang: report.lang, hyphenate: false, ligatures: false)
#set par(spacing: 0.95em, leading: 0.58em)
#set table.cell(breakable: false)
#show heading: set block(above: 1.3em, below: 0.7em)
#show heading.where(level: 1): set text(size: 13pt)
#show heading.where(level: 2): set text(size: 11pt)
#show heading.where(level: 3): set text(size: 10.5pt)

// Lets a line break inside a word that is too long for its place.
#let loose(longest, body) = {
  show regex("\S{" + str(longest + 1) + ",}"): word => word.text.clusters().map(box).join()
  body
}
// Code is copied from the page, so a long line shrinks before it wraps, and a page ends inside it only if it must.
#let listing(part) = block(fill: luma(245), inset: 6pt, width: 100%, breakable: part.text.split("\n").len() > 60, {
  set text(font: "DejaVu Sans Mono", size: 8pt)
  context part.text.split("\n").map(line => {
    let size = 8pt * ((width - 14pt) / calc.max(measure(line).width, width - 14pt))
    text(size: if size < 5pt { 8pt } else { size }, line)
  }).join(linebreak())
})
#let aside(body) = text(size: 9pt, fill: luma(60), body)

// The cells of several rows in one. Its lines never wrap and have a fixed height, so those of a row stay level.
#let stacked(lines, numeric) = pad(..if numeric { (left: -width) } else { (right: -width) }, {
  set par(leading: 6pt)
  text(top-edge: 0.65em, bottom-edge: 0em, lines.join("\n"))
})

#let ruled(part) = block(breakable: not part.short, above: 1.1em, below: 1.1em, {
  block(sticky: true, below: 0.6em, text(size: 9.5pt, strong(loose(70, part.title))))
  let row(i) = part.cells.at(i).enumerate().map(((j, cell)) => {
    if type(cell) == array { return stacked(cell, part.numeric.at(j)) }
    let body = if cell.len() > report.long { loose(report.long, cell) } else { cell }
    if i == 0 or (i, j) in part.strong { strong(body) } else { body }
  })
  text(size: part.size * 1pt, table(
    columns: part.widths.map(points => (points + 2 * report.padding) * 1pt),
    align: (j, i) => (if part.numeric.at(j) { right } else { left }) + (if i == 0 { bottom } else { top }),
    inset: (x: report.padding * 1pt, y: 3pt),
    stroke: none,
    table.header(table.hline(stroke: 0.8pt), ..row(0), table.hline(stroke: 0.4pt)),
    ..range(1, part.cells.len()).map(row).flatten(),
    table.hline(stroke: 0.8pt),
  ))
  if part.remarks != "" { block(above: 0.6em, aside(loose(70, part.remarks))) }
})

#let pictured(part) = block(breakable: false, above: 1.2em, below: 1.4em, width: 100%, {
  context {
    let natural = measure(image(part.file))
    let scale = calc.min(report.scale, width / natural.width, report.height * 1pt / natural.height)
    align(center, image(part.file, width: natural.width * scale, alt: part.title))
  }
  block(above: 0.6em, aside(part.title))
})

#let laid-out = (
  heading: part => heading(level: part.level, part.text),
  plain: part => par(part.text),
  lead: part => par(strong(part.text)),
  aside: part => par(aside(part.text)),
  bullets: part => list(..part.items),
  notice: part => block(
    stroke: (left: 2pt + rgb(if part.level == "warning" { "#d55e00" } else { "#0072b2" })),
    inset: (left: 8pt, y: 3pt),
    strong(part.label + ": ") + part.text,
  ),
  formula: part => block(sticky: true, breakable: false, width: 100%, for line in part.lines {
    math.equation(block: true, eval(line, mode: "math"))
  }),
  code: listing,
  grid: table => table.parts.map(ruled).join(),
  chart: pictured,
)

#text(size: 18pt, strong(loose(40, report.title)))

#aside(report.subtitle)
#line(length: 100%, stroke: 0.8pt)

#for (place, part) in report.blocks.enumerate() {
  if place == report.opening { outline(title: report.contents, depth: 2) }
  let body = laid-out.at(part.kind)(part)
  if part.kind == "grid" { body } else { loose(70, body) }
}
