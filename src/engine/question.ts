/** What a person is asked to decide. */
export interface Question {
  /** The lane that asks. Null: it is about the whole task. */
  unit_id: string | null;
  pause: string;
  title: string;
  sections: Section[];
  /** Host paths worth opening. */
  files: string[];
  onApprove: string;
  onReject: string;
  /** To approve. A rejection always needs a reason. */
  reasonNeeded: boolean;
}

export interface Section {
  heading: string;
  lines: string[];
}

export interface Answer {
  decision: "approve" | "reject";
  reason?: string;
  /** The lane whose question this answers, or the unit that a rejection of final coverage reopens. */
  unit?: string;
  /** Left out: whoever runs this command. */
  user?: string;
}

/** The sections that have something to say. */
export function sectionsOf(linesByHeading: Record<string, string[]>): Section[] {
  return Object.entries(linesByHeading).flatMap(([heading, lines]) => (lines.length > 0 ? [{ heading, lines }] : []));
}
