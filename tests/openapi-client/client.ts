// What a user of the generated types would write. It must pass `tsc --strict`, and then run.
import createClient from "openapi-fetch";
import type { components, paths } from "./schema.js";

export async function run(baseUrl: string, token: string) {
  const client = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${token}` } });
  const series = { series: "daily", date: "2026-12-31", vars: { branch: "SH" } };

  const keyed = { params: { header: { "Idempotency-Key": "order-1" } }, body: series };
  const drawn = await client.POST("/micro-seq/sequence/next", keyed);
  const again = await client.POST("/micro-seq/sequence/next", keyed);
  const replayed = [drawn, again].map((each) => each.response.headers.get("Idempotent-Replayed"));
  const code: string | undefined = drawn.data?.data;
  const batch = await client.POST("/micro-seq/sequence/generate", { body: { ...series, size: 2 } });
  const codes: string[] | undefined = batch.data?.data;

  const shown = await client.GET("/micro-seq/sequence/info", { params: { query: series } });
  const sequence: components["schemas"]["Sequence"] | undefined = shown.data?.data;

  const parsed = await client.GET("/micro-seq/sequence/parse", { params: { query: { code } } });
  const branch: string | undefined = parsed.data?.data.vars.branch;

  const ledger = await client.GET("/micro-seq/ledger/page", {
    params: { query: { ...series, after: 0 } },
  });
  const open: number[][] | undefined = ledger.data?.data.records.flatMap((entry) =>
    entry.openRanges.map((span) => [span.first, span.last]),
  );
  const audit = await client.GET("/micro-seq/ledger/audit", { params: { query: series } });
  const audited = audit.data?.data.sequences.map((each) => [each.prefix, each.open]);

  const backdated = await client.POST("/micro-seq/sequence/next", {
    body: { ...series, date: "2026-12-30" },
  });
  const early = backdated.error?.error === "out_of_order" ? backdated.error.error : undefined;

  const limits: (number | null | undefined)[] = [];
  for (const max of [9, "none"] as const) {
    const limited = await client.POST("/micro-seq/sequence/limit", { body: { ...series, max } });
    limits.push(limited.data?.data.max);
  }

  const defined = await client.POST("/micro-seq/series/define", {
    body: { name: "lot", pattern: "{site}-{n:3}", vars: { site: ["A", "B,C"] } },
  });
  const sites: string | string[] | undefined = defined.data?.data.vars.site;

  const refused = await client.POST("/micro-seq/sequence/next", { body: { prefix: " " } });
  const error: components["schemas"]["Error"] | undefined = refused.error;

  // @ts-expect-error: the types are tight enough to catch a mistake
  const wrong: number | undefined = drawn.data?.data;

  const nested = { branch, open, audited, early, replayed };
  return { code, codes, counter: sequence?.sequence, error: error?.error, limits, sites, ...nested };
}
