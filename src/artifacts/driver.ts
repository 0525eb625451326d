import { z } from "zod";

/** The program through which a unit's cases reach the original. It stays on the contaminated side. */
export const Driver = z.strictObject({ source: z.string().min(1) });
