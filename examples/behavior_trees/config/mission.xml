<!-- Deliver the parcel within two minutes, or else leave it where it is. Then go home. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Mission">
    <Sequence>
      <ForceSuccess>
        <Timeout msec="120000">
          <AchieveGoal goal="(lies parcel office)"/>
        </Timeout>
      </ForceSuccess>
      <AchieveGoal goal="(at dock)"/>
    </Sequence>
  </BehaviorTree>
</root>
