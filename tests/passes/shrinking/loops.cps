(Function unused_counter () void
  (LetCont
    (Join loop ((count int))
      (LetPrim next (Add int count 1))
      (LetPrim more (InvokeStatic A more "()Z"))
      (LetCont (Join again () (InvokeContinuation loop next)) (Join done () (InvokeContinuation return)))
      (Branch Ne more 0 again done)))
  (InvokeContinuation loop 0))

; Once the loop is gone, `after` has one jump, and so a constant.
(Function dead_irreducible_loop ((n int)) int
  (LetCont
    (Join never () (Branch Lt n 0 left right))
    (Join left () (LetPrim l (InvokeStatic A run "()V")) (InvokeContinuation right))
    (Join right () (Branch Gt n 9 left leave))
    (Join leave () (InvokeContinuation after n))
    (Join always () (InvokeContinuation after 1))
    (Join after ((x int)) (LetPrim y (Add int x 1)) (InvokeContinuation return y)))
  (Branch Ne n n never always))

(Function endless_loop_stays () void
  (LetCont (Join ping () (InvokeContinuation pong)) (Join pong () (InvokeContinuation ping)))
  (InvokeContinuation ping))

;; Expected
(Function unused_counter () void
  (LetCont
    (Join k0 ()
      (LetPrim v0 (InvokeStatic A more "()Z"))
      (LetCont
        (Join k1 ()
          (InvokeContinuation return)))
      (Branch Ne v0 0 k0 k1)))
  (InvokeContinuation k0))
(Function dead_irreducible_loop ((v0 int)) int
  (InvokeContinuation return 2))
(Function endless_loop_stays () void
  (LetCont
    (Join k0 ()
      (InvokeContinuation k0)))
  (InvokeContinuation k0))
