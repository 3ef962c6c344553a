; Constants fold through each other, and what nothing uses goes, unless it can throw.
(Function fold_and_drop ((n int)) int
  (LetPrim three (Add int 1 2))
  (LetPrim six (Mul int three 2))
  (LetPrim unused (Add int n six))
  (LetPrim harmless (Div int unused six))
  (LetPrim throws (Div int six n))
  (InvokeContinuation return six))

(Function division_by_zero_stays () int
  (LetPrim x (Div int 1 0))
  (InvokeContinuation return 0))

;; Expected
(Function fold_and_drop ((v0 int)) int
  (LetPrim v1 (Div int 6 v0))
  (InvokeContinuation return 6))
; division_by_zero_stays is unchanged
