// Generated from the engine's operations by `./dev types`. Do not edit.

export type CancelTaskRequest = { id: number, };

export type TasksOperations = {
  cancel_task: { request: CancelTaskRequest; response: null };
};
