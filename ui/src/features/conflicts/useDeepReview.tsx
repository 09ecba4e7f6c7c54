import { useMutation } from "@tanstack/react-query";
import { callEngine, type DeepReviewPlan, type DeepReview as Outcome, useTasks } from "@/api";
import { Dialog, DialogButtons, promptDialog, showToast } from "@/controls";
import { formatList, formatTokens, pluralize } from "@/lib/format";
import { PERSONA } from "./kinds";

/** Returns the state and trigger of a deep review, in which the model of `assistant` detects conflicts. */
export function useDeepReview(assistant: string) {
  const [task] = useTasks(`review:${assistant}`);
  const review = useMutation({
    mutationFn: async () => {
      const plan = await callEngine("plan_deep_review", { assistant });
      if (plan.documents.length < 2) return showToast("A review needs two texts to compare. Attach another skill.");
      if (plan.sends && !(await confirmReview(plan))) return;
      showToast(summarizeReview(await callEngine("run_deep_review", { assistant }), plan));
    },
  });
  return { task, error: review.error, startReview: () => review.mutate() };
}

function confirmReview({ documents, tokens, recipient }: DeepReviewPlan): Promise<boolean> {
  const texts = formatList(documents.map((name) => (name === PERSONA ? "the persona" : name)));
  return promptDialog<boolean>((onAnswer) => (
    <Dialog
      size="small"
      title="Deep review"
      description={`This sends ${formatTokens(tokens)} to ${recipient}: the text of ${texts}.`}
      onClose={() => onAnswer(false)}
      footer={
        <DialogButtons label="Send" data-autofocus onClick={() => onAnswer(true)} onCancel={() => onAnswer(false)} />
      }
    >
      <p className="muted">
        The model looks for contradictions that the rules miss, and gets no tools. A finding is kept only if both of its
        quotes are in the files.
      </p>
    </Dialog>
  ));
}

function summarizeReview({ kept, dropped }: Outcome, { sends }: DeepReviewPlan): string {
  const findings = kept > 0 ? pluralize(kept, "contradiction") : "no contradictions";
  if (!sends) return `Nothing has changed since the model found ${findings}`;
  return `The model found ${findings}${dropped > 0 ? `, besides ${dropped} that it could not quote` : ""}`;
}
