const TYPESCRIPT =
  "assign|awaiter|generator|extends|rest|decorate|param|metadata|values|read|spread(?:Arrays?)?|await|async(?:Generator|Delegator|Values)|" +
  "createBinding|setModuleDefault|import(?:Star|Default)|exportStar|makeTemplateObject|classPrivateField(?:Get|Set|In)|" +
  "esDecorate|runInitializers|setFunctionName|addDisposableResource|disposeResources";
const ESBUILD =
  "export|copyProps|toESM|toCommonJS|commonJS|reExport|esm|async|require|publicField|defNormalProp|spread(?:Values|Props)|" +
  "objRest|private(?:Get|Set|Add|Method)|accessCheck|create|defProps?|getOwnProp(?:Descs?|Names|Symbols)|getProtoOf|" +
  "hasOwnProp|propIsEnum";
const BABEL =
  "interop\\w+|getRequireWildcardCache|typeof|classCallCheck|createClass|definePropert(?:y|ies)|extends|inherits(?:Loose)?|" +
  "[gs]etPrototypeOf|possibleConstructorReturn|assertThisInitialized|isNativeReflectConstruct|createSuper|callSuper|" +
  "slicedToArray|toConsumableArray|array(?:WithHoles|WithoutHoles|LikeToArray)|iterableToArray(?:Limit)?|" +
  "unsupportedIterableToArray|nonIterable(?:Rest|Spread)|createForOfIteratorHelper(?:Loose)?|objectSpread2?|" +
  "objectWithoutProperties(?:Loose)?|asyncToGenerator|toPrimitive|toPropertyKey|wrapNativeSuper";

/** A helper's first line, the lines that are indented below it, and the one that closes it. */
const HELPER = new RegExp(
  String.raw`^([ \t]{0,8})(?:var __(?:${TYPESCRIPT}|${ESBUILD}) = |(?:function |var )_(?:${BABEL})(?:\(| = ))` +
    String.raw`.*(?:\r?\n\1[ \t].*){0,120}(?:\r?\n\1[})].*)?`,
  "gm",
);
const RE_EXPORT =
  /^Object\.defineProperty\(exports, ["'][\w$]+["'], \{\s*enumerable: true,\s*get: function (?:get)?\(\) \{\s*return [\w$.]+;\s*\}\s*\}\);/gm;
/** The opening of a UMD bundle, which asks what loads it. */
const LOADER = /typeof exports.{0,200}?define\.amd.{0,200}?[;}]/gs;

/** What compilers wrote into a script as they do into everyone's, and strangers therefore share. */
export function compilerHelpersIn({ path, text }: { path: string; text: string }): string {
  if (!/\.[cm]?js$/.test(path)) return "";
  return [HELPER, RE_EXPORT, LOADER].flatMap((pattern) => text.match(pattern) ?? []).join("\n");
}
