; The jumps come from a try block and its handler. Both arms, and a handler that they share, use `note`.
(Function across_handlers () int
  (LetCont
    (Handler failed ((e java/lang/Throwable)) (InvokeContinuation test 0 -1))
    (Join test ((ok int) (note int))
      (LetCont
        (Handler late ((f java/lang/Throwable)) (InvokeContinuation return note))
        (Join yes ()
          (Chain later any late)
          (LetPrim a (InvokeStatic A yes "(I)I" note) (Catch later))
          (InvokeContinuation return a))
        (Join no ()
          (LetPrim b (InvokeStatic A no "(I)I" note) (Catch later))
          (InvokeContinuation return b)))
      (Branch Ne ok 0 yes no)))
  (Chain early any failed)
  (LetPrim result (InvokeStatic A attempt "()I") (Catch early))
  (InvokeContinuation test 1 result))

; Going straight to `b` would be a second way into the loop.
(Function state_machine ((n int)) void
  (LetCont
    (Join start_a () (InvokeContinuation loop 0))
    (Join start_b () (InvokeContinuation loop 1))
    (Join loop ((state int))
      (LetCont
        (Join a () (LetPrim x (InvokeStatic A a "()V")) (InvokeContinuation loop 1))
        (Join b () (LetPrim y (InvokeStatic A b "()V")) (InvokeContinuation loop 0)))
      (Branch Eq state 0 a b)))
  (Branch Lt n 0 start_a start_b))

; The call would have to be copied.
(Function effect_before_the_test ((n int)) int
  (LetCont
    (Join less () (InvokeContinuation test 1))
    (Join other () (InvokeContinuation test 0))
    (Join test ((flag int))
      (LetPrim call (InvokeStatic A log "(I)V" flag))
      (LetCont (Join yes () (InvokeContinuation return 5)) (Join no () (InvokeContinuation return 6)))
      (Branch Ne flag 0 yes no)))
  (Branch Lt n 0 less other))

;; Expected
(Function across_handlers () int
  (LetCont
    (Handler k0 ((v0 java/lang/Throwable))
      (Chain h0 any k1 -1)
      (LetPrim v1 (InvokeStatic A no "(I)I" -1) (Catch h0))
      (InvokeContinuation return v1))
    (Handler k1 ((v2 java/lang/Throwable) (v3 int))
      (InvokeContinuation return v3)))
  (Chain h1 any k0)
  (LetPrim v4 (InvokeStatic A attempt "()I") (Catch h1))
  (Chain h2 any k1 v4)
  (LetPrim v5 (InvokeStatic A yes "(I)I" v4) (Catch h2))
  (InvokeContinuation return v5))
; state_machine is unchanged
; effect_before_the_test is unchanged
