(Function same_calls_merge ((a int) (b int)) int
  (LetCont
    (Join first () (LetPrim x (InvokeStatic A fail "(I)I" 1)) (InvokeContinuation return x))
    (Join next ()
      (LetCont
        (Join second () (LetPrim y (InvokeStatic A fail "(I)I" 1)) (InvokeContinuation return y))
        (Join done () (InvokeContinuation return 0)))
      (Branch Lt b 0 second done)))
  (Branch Lt a 0 first next))

(Function other_operands_stay_apart ((a int) (b int)) int
  (LetCont
    (Join first () (LetPrim x (InvokeStatic A fail "(I)I" a)) (InvokeContinuation return x))
    (Join next ()
      (LetCont
        (Join second () (LetPrim y (InvokeStatic A fail "(I)I" b)) (InvokeContinuation return y))
        (Join done () (InvokeContinuation return 0)))
      (Branch Lt b 0 second done)))
  (Branch Lt a 0 first next))

; A stack trace could no longer tell the two lines apart.
(Function other_lines_stay_apart ((a int) (b int)) int
  (Position p A f "(II)I" 1)
  (Position q A f "(II)I" 2)
  (LetCont
    (Join first () (LetPrim x (InvokeStatic A fail "(I)I" 1) (At p)) (InvokeContinuation return x))
    (Join next ()
      (LetCont
        (Join second () (LetPrim y (InvokeStatic A fail "(I)I" 1) (At q)) (InvokeContinuation return y))
        (Join done () (InvokeContinuation return 0)))
      (Branch Lt b 0 second done)))
  (Branch Lt a 0 first next))

;; Expected
(Function same_calls_merge ((v0 int) (v1 int)) int
  (LetCont
    (Join k0 ()
      (LetCont
        (Join k2 ()
          (InvokeContinuation return 0)))
      (Branch Lt v1 0 k1 k2))
    (Join k1 ()
      (LetPrim v2 (InvokeStatic A fail "(I)I" 1))
      (InvokeContinuation return v2)))
  (Branch Lt v0 0 k1 k0))
; other_operands_stay_apart is unchanged
; other_lines_stay_apart is unchanged
