/** A write as a policy sees it. */
export interface Request {
  capabilityId: string;
  irreversible: boolean;
  roles: readonly string[];
  amount: number | undefined;
  records: number;
}

/** `""` is a bare confirmation. */
export type Ruling = "denied" | readonly string[];

/** Each policy is written twice: in Cedar for the machine, and in TypeScript for the oracle. */
export interface Policy {
  name: string;
  cedar: string | undefined;
  rule(request: Request): Ruling;
}

const NAMED = ["w0", "w1", "w2", "w3", "w0.alt", "w1.alt", "w2.alt", "w3.alt", "prepare", "park"];
const CLERK = 'principal in Role::"clerk"';
const READS = 'permit (principal, action, resource) when { context.effect == "read" };';

function writes(annotation = "", condition = "true"): string {
  const actions = NAMED.map((id) => `Action::"${id}"`).join(", ");
  return `${annotation} permit (${CLERK}, action, resource) when { context.effect != "read" && ${condition} };
    ${annotation} permit (${CLERK}, action in [${actions}], resource) when { ${condition} };`;
}

function forClerks(name: string, cedar: readonly string[], rule: Policy["rule"]): Policy {
  return {
    name,
    cedar: [READS, ...cedar].join("\n"),
    rule(request: Request): Ruling {
      const ruling = request.roles.includes("clerk") ? rule(request) : "denied";
      return ruling !== "denied" && request.irreversible ? [...ruling, ""] : ruling;
    },
  };
}

function byAmount({ amount = 0 }: Request): Ruling {
  if (amount > 90) return "denied";
  return amount > 50 ? ["supervisor"] : [];
}

function byRecords({ records }: Request): Ruling {
  if (records > 3) return "denied";
  return records > 2 ? ["auditor"] : [];
}

const FORBIDDEN = ["w1", "w0.undo", "record.get"];

export const POLICIES: readonly Policy[] = [
  { name: "default", cedar: undefined, rule: ({ irreversible }) => (irreversible ? "denied" : [""]) },
  forClerks("open", [writes()], () => []),
  forClerks("bare", [writes("@confirm")], () => [""]),
  forClerks("one role", [writes('@confirm("supervisor")')], () => ["supervisor"]),
  forClerks("two roles", [writes('@confirm("supervisor")'), writes('@confirm("auditor")')], () => [
    "supervisor",
    "auditor",
  ]),
  forClerks(
    "by amount",
    [
      writes(),
      writes('@confirm("supervisor")', "context has amount && context.amount > 50"),
      "forbid (principal, action, resource) when { context has amount && context.amount > 90 };",
    ],
    byAmount,
  ),
  forClerks(
    "by records",
    [
      writes(),
      writes('@confirm("auditor")', "context.records > 2"),
      'forbid (principal, action, resource) when { context.effect != "read" && context.records > 3 };',
    ],
    byRecords,
  ),
  forClerks(
    "some forbidden",
    [writes(), ...FORBIDDEN.map((id) => `forbid (principal, action == Action::"${id}", resource);`)],
    ({ capabilityId }) => (FORBIDDEN.includes(capabilityId) ? "denied" : []),
  ),
];
