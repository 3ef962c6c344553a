(Function nothing_can_throw ((n int)) int
  (LetCont (Handler failed ((e java/lang/Throwable)) (InvokeContinuation return -1)))
  (Chain all any failed)
  (LetPrim half (Div int n 2) (Catch all))
  (InvokeContinuation return half))

; HotSpot wants the catch-all around everything under a lock.
(Function under_a_lock ((lock java/lang/Object) (n int)) int
  (LetPrim enter (MonitorEnter lock))
  (LetCont (Handler failed ((e java/lang/Throwable)) (LetPrim unlock (MonitorExit lock)) (Throw e)))
  (Chain all any failed)
  (LetPrim half (Div int n 2) (Catch all))
  (LetPrim exit (MonitorExit lock))
  (InvokeContinuation return half))

(Function shadowed ((n int)) int
  (LetCont
    (Handler inner ((e java/lang/Throwable) (x int)) (InvokeContinuation return x))
    (Handler outer ((f java/lang/Throwable)) (InvokeContinuation return -2)))
  (Chain second java/lang/Error outer)
  (Chain first any inner n (Catch second))
  (LetPrim result (InvokeStatic A run "()I") (Catch first))
  (InvokeContinuation return result))

;; Expected
(Function nothing_can_throw ((v0 int)) int
  (LetPrim v1 (Div int v0 2))
  (InvokeContinuation return v1))
; under_a_lock is unchanged
(Function shadowed ((v0 int)) int
  (LetCont
    (Handler k0 ((v1 java/lang/Throwable))
      (InvokeContinuation return v0)))
  (Chain h0 any k0)
  (LetPrim v2 (InvokeStatic A run "()I") (Catch h0))
  (InvokeContinuation return v2))
