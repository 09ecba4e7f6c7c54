// Generated from the engine's operations by `./dev types`. Do not edit.

export type EnableSemanticSearchRequest = { 
/**
 * The model directory. It defaults to `KITBAG_MODEL_DIR`; without either, the model is downloaded.
 */
folder?: string, };

export type SemanticOperations = {
  enable_semantic_search: { request: EnableSemanticSearchRequest; response: null };
  disable_semantic_search: { request: null; response: null };
};
