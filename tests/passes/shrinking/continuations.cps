; Beta gives the switch its key, and that leaves one way through.
(Function beta_then_switch ((n int)) int
  (LetCont
    (Join choose ((key int))
      (LetCont (Join one () (InvokeContinuation return 10)) (Join two () (InvokeContinuation return n)))
      (Switch key (1 one) (2 two) one)))
  (InvokeContinuation choose 2))

(Function eta_into_return ((n int)) int
  (LetCont
    (Join low () (InvokeContinuation done 1))
    (Join high () (InvokeContinuation done n))
    (Join done ((result int)) (InvokeContinuation return result)))
  (Branch Lt n 0 low high))

; `enter` only passes x on, but the loop also uses x itself.
(Function no_eta_when_the_target_sees_the_parameter ((n int)) int
  (LetCont
    (Join low () (InvokeContinuation enter 1))
    (Join high () (InvokeContinuation enter n))
    (Join enter ((x int))
      (LetCont
        (Join loop ((i int))
          (LetPrim next (InvokeStatic A step "(II)I" i x))
          (InvokeContinuation loop next)))
      (InvokeContinuation loop x)))
  (Branch Lt n 0 low high))

; Without the dead parameter, the arms agree.
(Function arms_agree ((n int)) int
  (LetCont
    (Join low () (InvokeContinuation done 7 1))
    (Join high () (InvokeContinuation done 7 2))
    (Join done ((result int) (unused int))
      (LetPrim doubled (Add int result result))
      (InvokeContinuation return doubled)))
  (Branch Lt n 0 low high))

(Function cases_that_go_to_the_default ((n int)) int
  (LetCont
    (Join detour () (InvokeContinuation other))
    (Join same () (InvokeContinuation return 0))
    (Join special () (InvokeContinuation return 1))
    (Join other () (InvokeContinuation return 0)))
  (Switch n (1 detour) (2 special) (3 other) (4 same) other))

;; Expected
(Function beta_then_switch ((v0 int)) int
  (InvokeContinuation return v0))
(Function eta_into_return ((v0 int)) int
  (LetCont
    (Join k0 ()
      (InvokeContinuation return 1))
    (Join k1 ()
      (InvokeContinuation return v0)))
  (Branch Lt v0 0 k0 k1))
; no_eta_when_the_target_sees_the_parameter is unchanged
(Function arms_agree ((v0 int)) int
  (InvokeContinuation return 14))
(Function cases_that_go_to_the_default ((v0 int)) int
  (LetCont
    (Join k0 ()
      (InvokeContinuation return 1))
    (Join k1 ()
      (InvokeContinuation return 0)))
  (Switch v0 (2 k0) k1))
