/** What the pages of this program have in common. No meaning rests on colour alone, so they survive a grey printer. */
export const BASE_STYLE = `
:root { --ink: #1b2430; --soft: #566170; --line: #d9dee5; --wash: #f4f6f9; --link: #1c4f8f; --good: #17653a;
  --bad: #a3231b; --warn: #7d4e00; --dirty: #9a4a12; --dirty-wash: #fdf1e6; --clean: #12626b; --clean-wash: #e6f4f5; }
* { box-sizing: border-box; }
body { margin: 0; color: var(--ink); background: #fff; font: 15px/1.5 system-ui, "Segoe UI", Helvetica, Arial, sans-serif;
  print-color-adjust: exact; }
main { max-width: 62rem; margin: 0 auto; padding: 1.6rem 1.5rem 4rem; }
h1 { font-size: 1.7rem; line-height: 1.2; margin: .1rem 0 .6rem; }
h2 { font-size: 1.25rem; margin: 2.4rem 0 .5rem; padding-top: .9rem; border-top: 2px solid var(--ink); }
h3 { font-size: 1rem; margin: 1.4rem 0 .4rem; }
h1, h3, p, li, dd, td { overflow-wrap: break-word; min-width: 0; }
p, ul { margin: .5rem 0; }
a { color: var(--link); }
code, pre { font: .84em/1.45 ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; overflow-wrap: anywhere; }
pre { margin: 0; padding: .6rem; background: var(--wash); white-space: pre-wrap; }
svg { display: block; width: 100%; height: auto; margin: .8rem 0; }
table { width: 100%; border-collapse: collapse; font-size: .9rem; }
th { color: var(--soft); font-weight: 600; font-size: .8rem; }
th, td { padding: .35rem .8rem .35rem 0; text-align: left; vertical-align: top; border-bottom: 1px solid var(--line); }
td .long { overflow-wrap: anywhere; }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: .1rem 1rem; margin: .5rem 0; }
dt, .soft { color: var(--soft); }
dd { margin: 0; }
small { display: block; color: var(--soft); font-size: .82rem; }
.scroll { overflow-x: auto; margin: .5rem 0; }
.badge { display: inline-block; padding: 0 .5rem; border: 1px solid; border-radius: 1rem; font-size: .76rem;
  font-weight: 600; white-space: nowrap; }
.good { color: var(--good); } .bad { color: var(--bad); } .warn { color: var(--warn); } .plain { color: var(--soft); }
.note { margin: .6rem 0; padding: .45rem .8rem; border-left: 4px solid; background: var(--wash); }
.note p { margin: .1rem 0; color: var(--ink); }
.pair { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: .8rem; }
@media screen and (max-width: 640px) { main { padding: 1rem; } .pair, dl { grid-template-columns: minmax(0, 1fr); } }
@page { margin: 15mm; }
@media print {
  body { font-size: 10pt; } main { max-width: none; padding: 0; } table { font-size: 8.5pt; } small, th { font-size: 8pt; }
  a { color: inherit; text-decoration: none; } .scroll { overflow: visible; }
  h2, h3 { break-after: avoid; } tr, svg, .note, .pair { break-inside: avoid; }
}`;
