export const REPORT_STYLE = `
.kicker { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 0 1rem; color: var(--soft); font-size: .82rem; }
.lead { font-size: 1.02rem; }
.mark { white-space: nowrap; font-weight: 600; }
.legend { display: flex; flex-wrap: wrap; gap: .2rem 1.1rem; color: var(--soft); font-size: .82rem; }
nav ol { columns: 3 14rem; margin: 1.6rem 0 0; padding-left: 1.6rem; column-gap: 2.4rem; }
.bar { display: block; width: 100%; min-width: 7rem; height: .8rem; margin-top: .25rem; border: 1px solid var(--soft); }
.bar span { display: block; height: 100%; background: var(--clean); }
svg text { font-size: 13px; fill: var(--ink); }
svg .title { font-weight: 700; font-size: 14px; } svg .minor { font-size: 11.5px; fill: var(--soft); }
svg .middle { text-anchor: middle; } svg .end { text-anchor: end; } svg .inverse { fill: #fff; }
svg .dirty { fill: var(--dirty-wash); stroke: var(--dirty); } svg .clean { fill: var(--clean-wash); stroke: var(--clean); }
svg .box { fill: #fff; stroke: var(--soft); } svg .solid { fill: var(--ink); } svg .alarm { fill: var(--bad); }
svg .stroke { fill: none; stroke: var(--ink); stroke-width: 1.4; } svg .dashed { stroke-dasharray: 4 4; stroke-width: 1; }
svg .lane { stroke: none; } svg .on-dirty { fill: var(--dirty); } svg .on-clean { fill: var(--clean); }
@media print { #claims { break-before: page; } }`;
