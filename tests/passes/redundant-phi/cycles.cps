; x and y only pass n around. The counter is a real parameter.
(Function nested_loops ((n int)) int
  (LetCont
    (Join outer ((x int) (i int))
      (LetCont
        (Join inner ((y int))
          (LetPrim next (InvokeStatic A step "(II)I" y i))
          (LetCont (Join stay () (InvokeContinuation inner y)) (Join leave () (InvokeContinuation outer y next)))
          (Branch Lt next 0 stay leave)))
      (InvokeContinuation inner x)))
  (InvokeContinuation outer n 0))

(Function swapped_parameters_stay ((a int) (b int)) int
  (LetCont
    (Join loop ((x int) (y int))
      (LetPrim call (InvokeStatic A log "(I)V" x))
      (InvokeContinuation loop y x)))
  (InvokeContinuation loop a b))

;; Expected
(Function nested_loops ((v0 int)) int
  (LetCont
    (Join k0 ((v1 int))
      (LetCont
        (Join k1 ()
          (LetPrim v2 (InvokeStatic A step "(II)I" v0 v1))
          (LetCont
            (Join k2 ()
              (InvokeContinuation k0 v2)))
          (Branch Lt v2 0 k1 k2)))
      (InvokeContinuation k1)))
  (InvokeContinuation k0 0))
; swapped_parameters_stay is unchanged
